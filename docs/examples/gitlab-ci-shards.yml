# Jobs for .gitlab-ci.yml that measure on three machines. They take the variables of gitlab-ci.yml.
.framegate:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $FRAMEGATE_URL
  before_script: # not needed in an image that has framegate
    - apt-get update && apt-get install -y git
    - git clone --depth=1 "$FRAMEGATE_SOURCE" /opt/framegate
    - /opt/framegate/.ci/install-packages runner
    - make -C /opt/framegate -j"$(nproc)" build/framegate
    - export PATH="/opt/framegate/build:$PATH"

shard:
  extends: .framegate
  parallel: 3
  variables:
    GIT_DEPTH: "0" # framegate hands CI_JOB_TOKEN to no program, so git may be unable to fetch more
  script:
    - FRAMEGATE_TOKEN="${FRAMEGATE_WRITE_TOKEN:-$FRAMEGATE_PULL_REQUEST_TOKEN}" framegate ci --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "framegate-shards/$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [framegate-shards]

frames:
  extends: .framegate
  needs: [shard]
  when: always
  script:
    - framegate report framegate-shards --out framegate-results
  artifacts:
    when: always
    paths: [framegate-results]
    reports:
      junit: framegate-results/junit.xml
      codequality: framegate-results/code-quality.json
