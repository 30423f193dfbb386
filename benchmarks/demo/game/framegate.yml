max_time: 20s
runs: 2

benchmarks:
  city:
    command: '"$FRAMEGATE_BINARY" --workload city --workers 0'
  storm:
    command: '"$FRAMEGATE_BINARY" --workload storm --workers 0'

rules:
  - { frame: mean_ms, max: 33.3 }

variants:
  o2:
    build: make -j4 OPTIMISE='-O2 -g'
    binary: build/o2/scene
  lto:
    build: make -j4 OPTIMISE='-O2 -g -flto'
    binary: build/lto/scene
  pgo:
    instrument: rm -rf build/pgo && make -j4 OPTIMISE='-O2 -flto -fprofile-generate'
    trained_on: city
    build: make -j4 -B OPTIMISE='-O2 -g -flto -fprofile-use'
    profile: build/pgo
    binary: build/pgo/scene
