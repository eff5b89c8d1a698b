# Builds the images on each change to them, and pushes them for a version tag. They go to the repository variable
# QUANTGATE_REGISTRY, or to this repository's own on ghcr.io. Another registry needs the secrets REGISTRY_USER and
# REGISTRY_PASSWORD.
name: images

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [images/**, requirements/**, pyproject.toml, .github/workflows/images.yml]

permissions:
  contents: read
  packages: write

jobs:
  images:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Name the images
        env:
          CHOSEN: ${{ vars.QUANTGATE_REGISTRY }}
        run: |
          version=$(sed -n 's/^__version__ = "\(.*\)"/\1/p' runtimes/quantgate_runtime/__init__.py)
          if [[ $GITHUB_REF_TYPE == tag && $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, and the version is $version." >&2
            exit 1
          fi
          echo "QUANTGATE_REGISTRY=${CHOSEN:-ghcr.io/${GITHUB_REPOSITORY,,}}" >> "$GITHUB_ENV"
      - run: make images
      - name: Push
        if: github.ref_type == 'tag'
        env:
          LOGIN: ${{ secrets.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login --username "$LOGIN" --password-stdin "${QUANTGATE_REGISTRY%%/*}" <<< "$PASSWORD"
          make push
