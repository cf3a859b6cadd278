Feature: CI must really have passed

  @bdd-own-check
  Scenario: Closeout does not wait for itself
    Given the policy requires ci
    When bob opens a pull request
    Then the check is pending
    When the CI workflow runs: test passes
    Then the check is green

  @bdd-ci-not-started
  Scenario Outline: Silence is never a pass
    Given all this happens <minutes> minutes ago
    And the policy requires <ci>
    And bob opens a pull request
    When <what happens>
    Then "ci" is <state>
    And the next step for "ci" is "<next step>"
    And the check has never been green on this commit

    Examples:
      | minutes | ci                          | what happens                      | state                               | next step                                 |
      | 5       | ci                          | no check reports                  | pending: "no check has reported"    | wait for the checks                       |
      | 30      | ci                          | no check reports                  | missing: "no check has reported"    | maintainer: set up CI                     |
      | 30      | ci with checks: [lint, e2e] | the CI workflow runs: lint passes | missing: "e2e has not started"      | maintainer: check the workflow's triggers |
      | 5       | ci                          | the CI workflow awaits approval   | pending: "CI awaits approval"       | maintainer: approve the run of CI         |

  @bdd-skipped-job
  Scenario: A job that was skipped did not pass
    Given the policy requires ci with checks: [test]
    And bob opens a pull request
    When the CI workflow runs: build fails and test is skipped
    Then "ci" is failed: "CI / test was skipped"
    And the check has never been green on this commit
    When main's policy comes to require ci with checks: [test], allowSkipped: true
    And ann sends the "/closeout repin" command that the comment offers
    Then "ci" is failed: "CI / build failed"
    When the CI workflow is run again: build passes and test is skipped
    Then the check is green

  @bdd-same-name-checks
  Scenario Outline: A job cannot hide behind another of the same name
    Given the policy requires <ci>
    And bob opens a pull request
    When the Backend workflow runs: test fails
    And the Frontend workflow runs: test passes
    Then "ci" is failed: "Backend / test failed"
    And the check has never been green on this commit

    Examples:
      | ci                     |
      | ci                     |
      | ci with checks: [test] |

  @bdd-superseded-run
  Scenario: A cancelled run gives way to the one that replaced it
    Given the policy requires ci
    And bob opens a pull request
    When the CI workflow runs: test is cancelled
    Then the check has never been green on this commit
    When the CI workflow runs: test passes
    Then the check is green

  @bdd-ci-turns-red
  Scenario: A re-run that fails takes the green away
    Given the policy requires ci
    And bob opens a pull request
    When the CI workflow runs: test passes
    Then the check is green
    When the CI workflow is run again: test fails
    Then the green is withdrawn by a new check run
    And the check is red
    And the next step for "ci" is "gh run rerun"

  @bdd-fork-lookup
  Scenario: A check on a fork's commit finds its pull request
    Given the policy requires ci
    And rita opens a pull request from a fork
    When another CI service reports that build passes
    Then GitHub's event for that listed no pull request
    And the check is green
