# shellcheck shell=bash disable=SC2034
# What each job needs from Debian or Ubuntu, and from conda-forge.

build_packages=(gcc libc6-dev make cmake libcjson-dev ocl-icd-opencl-dev opencl-c-headers)

test_packages=(
    git pkg-config check python3-pytest python3-jsonschema pocl-opencl-icd
)

# For the validation layers. A release that lacks one only loses that layer, except with --full.
layer_packages=(g++ oclgrind liboclgrind-dev llvm-14-dev locales)
slow_layer_packages=(clang-19 libclang-rt-19-dev libclc-15 rocm-device-libs intel-opencl-icd mesa-opencl-icd)

full_packages=(
    file dpkg-dev groff-base gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    clang-format-14 clang-tidy-14 shellcheck flake8 mypy eslint node-typescript clpeak
    chromium texlive-latex-base texlive-latex-recommended texlive-pictures texlive-science poppler-utils
)

# Each is "FOLDER PACKAGE...", installed under $WARPGAUGE_TOOLS by --full.
conda_environments=(
    "intel intel-opencl-rt"
    "nv cuda-nvdisasm cuda-nvcc-impl"
)
