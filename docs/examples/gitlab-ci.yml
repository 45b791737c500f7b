# Add this to .gitlab-ci.yml, and name your own sources in the build step. It needs a checkout of
# wakesim in the folder `wakesim`, such as a submodule.
wakesim:
  image: debian:12
  timeout: 1h
  variables:
    GIT_SUBMODULE_STRATEGY: recursive
    TIME: 2m
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      variables:
        TIME: 45m
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  cache:
    key: wakesim-corpus
    paths: [wakesim-corpus]
    when: always
  script:
    - wakesim/scripts/run build adapter.c --out adapter.so
    - wakesim/scripts/run fuzz ./adapter.so --corpus wakesim-corpus --time "$TIME"
      --seed "$CI_PIPELINE_ID" --baseline wakesim-baseline.json --junit wakesim-out/junit.xml
  artifacts:
    when: always
    paths: [wakesim-out]
    reports:
      junit: wakesim-out/junit.xml
