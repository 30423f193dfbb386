# A job for .gitlab-ci.yml. Set these in the project's CI/CD variables:
#
#   FRAMEGATE_SOURCE                   the address to clone framegate from
#   GITLAB_TOKEN                       an access token with the api scope, for the comment
#
# And with a collector:
#
#   FRAMEGATE_URL, FRAMEGATE_PROJECT
#   FRAMEGATE_PULL_REQUEST_TOKEN       masked
#   FRAMEGATE_WRITE_TOKEN              masked and protected
frames:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $FRAMEGATE_URL
  variables:
    GIT_DEPTH: "0" # framegate hands CI_JOB_TOKEN to no program, so git may be unable to fetch more
  before_script: # not needed in an image that has framegate
    - apt-get update && apt-get install -y git
    - git clone --depth=1 "$FRAMEGATE_SOURCE" /opt/framegate
    - /opt/framegate/.ci/install-packages runner
    - make -C /opt/framegate -j"$(nproc)" build/framegate
    - export PATH="/opt/framegate/build:$PATH"
  script:
    - FRAMEGATE_TOKEN="${FRAMEGATE_WRITE_TOKEN:-$FRAMEGATE_PULL_REQUEST_TOKEN}" framegate ci
  artifacts:
    when: always
    paths: [framegate-results]
    reports:
      junit: framegate-results/junit.xml
      codequality: framegate-results/code-quality.json
