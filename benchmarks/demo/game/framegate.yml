max_time: 20s
runs: 2

benchmarks:
  city:
    command: '"$FRAMEGATE_BINARY" --workload city'
  storm:
    command: '"$FRAMEGATE_BINARY" --workload storm'

rules:
  - { frame: mean_ms, max: 33.3 }

variants:
  o2:
    build: make -j4 OPTIMISE='-O2 -g'
    binary: build/o2/scene
  lto:
    build: make -j4 OPTIMISE='-O2 -g -flto'
    binary: build/lto/scene
