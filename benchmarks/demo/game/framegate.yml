build: make -j4
binary: build/scene
max_time: 20s
runs: 2

benchmarks:
  city:
    command: build/scene --workload city --workers 0
  storm:
    command: build/scene --workload storm --workers 0

rules:
  - { frame: mean_ms, max: 33.3 }
