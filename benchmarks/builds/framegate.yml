# The example scene as it is, with LTO, and with PGO too. In this folder:
#
#     CC=clang framegate builds
#
# The profile is trained on the city alone, so the storm shows what other content gains.
# compile.sh stands for a project's own build system.
build: ./compile.sh
binary: build/scene
max_time: 60
warmup: 16

benchmarks:
  city:
    command: build/scene --workload city --workers 0
  storm:
    command: build/scene --workload storm --workers 0
