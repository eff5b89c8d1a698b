# Two images from one file, so that llama.cpp is compiled once. From the repository's root:
#   docker build -f images/Dockerfile --target runtime .
#   docker build -f images/Dockerfile --target pipeline .

FROM python:3.14-trixie AS llama
WORKDIR /src
COPY requirements/dev.txt requirements/llama.cmake requirements/
# One library for each kind of x86 CPU, of which the best is loaded at start. A native build would die on older CPUs.
ENV CMAKE_ARGS="-DCMAKE_PROJECT_INCLUDE=/src/requirements/llama.cmake -DCMAKE_INSTALL_BINDIR=llama_cpp/lib \
    -DGGML_NATIVE=OFF -DGGML_BACKEND_DL=ON -DGGML_CPU_ALL_VARIANTS=ON"
RUN pip wheel --no-cache-dir --no-deps --constraint requirements/dev.txt --wheel-dir /wheels llama-cpp-python

FROM python:3.14-trixie AS build
WORKDIR /src
COPY requirements/dev.txt requirements/
RUN pip install --no-cache-dir --constraint requirements/dev.txt uv
# The images are read-only, so bytecode that is not compiled now never is.
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_CONSTRAINT=/src/requirements/dev.txt VIRTUAL_ENV=/opt/venv
COPY --from=llama /wheels /wheels
RUN uv venv --python /usr/local/bin/python /opt/venv && uv pip install --no-deps /wheels/llama_cpp_python-*.whl
COPY . .
RUN uv build --wheel --out-dir /wheels

FROM build AS build-runtime
RUN uv pip install --group runtime && uv pip install --no-deps /wheels/quantgate-*.whl

FROM build AS build-pipeline
# Empty for PyPI's own torch, which has CUDA.
ARG TORCH=cpu
ENV XDG_CACHE_HOME=/opt/cache
# Optimum's environment and llama.cpp's converter are fetched now, so that a run needs no package index.
RUN export ${TORCH:+UV_TORCH_BACKEND=$TORCH} UV_LINK_MODE=copy \
    && uv pip install /wheels/quantgate-*.whl \
    && env -u UV_CONSTRAINT /opt/venv/bin/python -m quantgate_components.prefetch

FROM python:3.14-slim-trixie AS base
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /tmp quantgate
ENV PATH=/opt/venv/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
USER 10001

FROM base AS pipeline
COPY --from=build-pipeline /opt/venv /opt/venv
# Only its owner may open the cache, and a run writes there too.
COPY --from=build-pipeline --chown=10001:10001 /opt/cache /opt/cache
ENV XDG_CACHE_HOME=/opt/cache HF_HOME=/tmp/huggingface
WORKDIR /tmp
CMD ["quantgate", "--help"]

FROM base AS runtime
COPY --from=build-runtime /opt/venv /opt/venv
ENV QUANTGATE_BIND=0.0.0.0
EXPOSE 8080 8081
ENTRYPOINT ["python", "-m", "quantgate_runtime"]
