# The example scene as O2, LTO and PGO, with gcc and with clang. In this folder:
#
#     framegate builds --variant 'gcc-*'
#
# The profiles are trained on the city alone, so the storm shows what other content gains.
# compile.sh stands for a project's own build system, and writes to build/VARIANT.
max_time: 60
warmup: 16

benchmarks:
  city:
    command: $FRAMEGATE_BINARY --workload city --workers 0
  storm:
    command: $FRAMEGATE_BINARY --workload storm --workers 0

variants:
  gcc-o2:
    build: ./compile.sh gcc -O2
    binary: build/gcc-o2/scene
  gcc-lto:
    build: ./compile.sh gcc -O2 -flto
    binary: build/gcc-lto/scene
  gcc-pgo:
    instrument: |
      rm -rf build/gcc-pgo
      ./compile.sh gcc -O2 -flto -fprofile-generate
    trained_on: city
    build: ./compile.sh gcc -O2 -flto -fprofile-use -Werror=missing-profile
    profile: build/gcc-pgo
    binary: build/gcc-pgo/scene

  clang-o2:
    build: ./compile.sh clang -O2
    binary: build/clang-o2/scene
  clang-lto:
    build: ./compile.sh clang -O2 -flto -fuse-ld=lld
    binary: build/clang-lto/scene
  clang-pgo:
    instrument: |
      rm -rf build/clang-pgo
      ./compile.sh clang -O2 -fprofile-generate=build/clang-pgo
    trained_on: city
    build: |
      set -e
      llvm-profdata merge -o build/clang-pgo/scene.profdata build/clang-pgo/*.profraw
      ./compile.sh clang -O2 -flto -fuse-ld=lld -fprofile-use=build/clang-pgo/scene.profdata
    profile: build/clang-pgo/scene.profdata
    binary: build/clang-pgo/scene
