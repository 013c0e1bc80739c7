# A job that extends .icetrial runs one icetrial command, with the engines cached and its state kept between
# pipelines. It sets ICETRIAL_CI_REF and ICETRIAL_CI_COMMAND. docs/ci.md has recipes.
.icetrial:
  image:
    name: mambaorg/micromamba:2.3.2
    docker:
      user: root
  variables:
    ICETRIAL_CI_REPOSITORY: https://github.com/icetrial/icetrial.git
    ICETRIAL_CI_HOME: $CI_PROJECT_DIR/.icetrial-ci
    ICETRIAL_CI_NAME: $CI_JOB_NAME_SLUG
  # Two pipelines at once would each overwrite the other's state.
  resource_group: icetrial-$CI_JOB_NAME_SLUG
  cache:
    - key: icetrial-tools
      paths: [.icetrial-ci/bin, .icetrial-ci/cache/installs]
      when: always
    - key: icetrial-state-$CI_JOB_NAME_SLUG
      paths: [.icetrial-ci/state]
      when: always
  script:
    - tools=$(mktemp -d)
    - command -v git || micromamba create --yes --quiet --prefix "$tools/git" --override-channels --channel conda-forge git
    - export PATH="$PATH:$tools/git/bin"
    - git clone --quiet "$ICETRIAL_CI_REPOSITORY" "$tools/icetrial"
    - git -C "$tools/icetrial" checkout --quiet "${ICETRIAL_CI_REF:?set it to a tag or a commit of icetrial}"
    - bash "$tools/icetrial/ci/icetrial.sh" run
  artifacts:
    when: always
    paths: [.icetrial-ci/results]
    reports:
      junit: .icetrial-ci/results/*/junit/*.xml
