# Each target installs what it needs into .venv first.

BIN := .venv/bin
LOCK := requirements/dev.txt
OPTIMUM_LOCK := components/quantgate_components/quantize/onnx/optimum-requirements.txt
# A pyenv shim can be on the PATH and not work here, so uv is tried, not looked for.
FETCH_UV := $(if $(shell uv --version 2>/dev/null),,.tools/bin/uv)
UV := $(or $(FETCH_UV),uv)
# PyPI's torch for Linux brings 5 GB of CUDA. `make install TORCH=cpu` takes PyTorch's own CPU build.
SYNC := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python $(if $(TORCH),--torch-backend $(TORCH))
COMPILE := $(UV) pip compile --quiet --universal --upgrade --python-version 3.14 --no-header --no-annotate
VERSION := $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' runtimes/quantgate_runtime/__init__.py)
IMAGE = $(or $(QUANTGATE_REGISTRY),$(error Set QUANTGATE_REGISTRY))/$(1):$(VERSION)

.PHONY: install demo demo-chat test lint generate images push servers lock

install: .venv/installed

demo: .venv/installed-without-llama
	$(BIN)/python examples/demo.py

demo-chat: .venv/installed
	$(BIN)/python examples/demo_chat.py

# The tests start hundreds of processes, hence the bytecode. OpenMP's spinning would starve the other worker.
test: .venv/installed
	$(BIN)/python -m compileall -q pipelines components runtimes
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/hadolint images/Dockerfile

# The compiled pipelines, and the manifests' image names.
generate: .venv/installed-without-llama
	$(BIN)/python -m quantgate_pipelines.generate .

images:
	docker build --file images/Dockerfile --target runtime --tag $(call IMAGE,runtime) .
	docker build --file images/Dockerfile --target pipeline --tag $(call IMAGE,pipeline) .
	docker build --file images/Dockerfile --target pipeline --tag $(call IMAGE,pipeline-cuda) --build-arg TORCH= .

push:
	docker push $(call IMAGE,runtime)
	docker push $(call IMAGE,pipeline)
	docker push $(call IMAGE,pipeline-cuda)

# What the cluster and store tests run. It takes micromamba and npm. kserve-storage pins libraries that we use too.
servers: .venv/installed-without-llama
	micromamba create --yes --quiet --prefix ./.tools/servers --channel conda-forge \
		actionlint etcd kubernetes-client kubernetes-server prometheus seaweedfs shellcheck
	$(UV) venv --quiet --allow-existing .tools/storage
	$(UV) pip install --quiet --compile-bytecode --python .tools/storage kserve-storage
	npm install --silent --prefix .tools/azurite azurite

# The CUDA packages are left for torch to ask for, so that the CPU build does not bring them.
lock: $(FETCH_UV)
	$(COMPILE) pyproject.toml --all-extras --group dev --group runtime | grep -Ev '^(nvidia-|cuda-|triton)' > $(LOCK)
	echo 'optimum[onnxruntime]' | $(COMPILE) - | grep -Ev '^(nvidia-|cuda-|triton)' > $(OPTIMUM_LOCK)

.venv/installed-without-llama: pyproject.toml $(LOCK) | $(FETCH_UV)
	@echo "Installing into .venv"
	@$(UV) venv --quiet --allow-existing .venv
	@echo llama-cpp-python | $(SYNC) --requirements $(LOCK) --editable . --excludes /dev/stdin
	@touch $@

.venv/installed: .venv/installed-without-llama
	@echo "Installing llama.cpp, which compiles for a few minutes"
	@SKBUILD_CMAKE_DEFINE="CMAKE_PROJECT_INCLUDE=$(CURDIR)/requirements/llama.cmake" \
		$(SYNC) --constraints $(LOCK) llama-cpp-python
	@touch $@

# From the root folder, because .python-version may name a Python that only uv can supply.
.tools/bin/uv:
	cd / && python3 -m pip install --quiet --disable-pip-version-check --target "$(CURDIR)/.tools" uv
