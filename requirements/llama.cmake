# CMake reads this as it builds llama-cpp-python. These two libraries are not used, and take most of the time.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF)
