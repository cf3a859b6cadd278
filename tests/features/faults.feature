Feature: Nothing is lost, and no check is left stuck

  @bdd-lost-webhook
  Scenario Outline: The sweep corrects a check whose last event never arrived
    Given the App keeps its data in <database>
    And the policy requires review
    And bob opens a pull request
    And ann approves
    When the approval is dismissed, and GitHub sends nothing
    Then the check is green
    When the sweep goes round
    Then the green is withdrawn by a new check run
    And Closeout has exactly one comment

    Examples:
      | database |
      | sqlite   |
      | postgres |

  @bdd-reordered-webhooks
  Scenario Outline: Events that come reversed and twice end in the same state
    Given the App keeps its data in <database>
    And the policy requires review and threads
    And bob opens a pull request
    And GitHub holds its webhooks back
    When bob pushes a fix
    And dan opens a thread
    And dan resolves the thread
    And ann approves
    And rita comments "/closeout help"
    And GitHub sends them last first, and twice
    Then the check is green
    And Closeout has replied once, and reacted once

    Examples:
      | database |
      | sqlite   |
      | postgres |

  @bdd-push-during-evaluation
  Scenario Outline: A head that arrives between reading and writing does not inherit the verdict
    Given the App keeps its data in <database>
    And the policy requires review
    And bob opens a pull request
    And bob will push just before Closeout next writes a check
    When ann approves
    Then the head has moved
    And the check has never been green on this commit
    And "review" is stale

    Examples:
      | database |
      | sqlite   |
      | postgres |

  @bdd-killed-after-ack
  Scenario Outline: An event that was acknowledged outlives kill -9
    Given the App keeps its data in <database>, in a process of its own
    And the policy requires review
    And bob opens a pull request
    When ann approves, and the App is killed right after its 202
    Then the check has never been green on this commit
    When the App starts again, with no sweep
    Then the check is green

    Examples:
      | database |
      | sqlite   |
      | postgres |

  @bdd-github-down
  Scenario Outline: GitHub fails for one installation
    Given the App keeps its data in <database>
    And the policy requires review
    And bob opens a pull request
    And GitHub answers this installation with <trouble>
    When ann approves
    Then the check has never been green on this commit
    And Closeout is waiting before it tries again
    And a pull request of another installation gets its check
    When GitHub recovers
    Then the check is green
    And Closeout has exactly one comment

    Examples:
      | database | trouble                |
      | sqlite   | 502                    |
      | sqlite   | a rate limit           |
      | sqlite   | an error inside a 200  |
      | postgres | 502                    |
      | postgres | a rate limit           |
      | postgres | an error inside a 200  |

  @bdd-restack-burst
  Scenario Outline: A restack of 25 pull requests stays within the request budget
    Given the App keeps its data in <database>
    And the App does not pace its writes
    And all this happens 240 minutes ago
    And the policy requires ci
    And 25 open pull requests
    And we start counting requests to GitHub
    When each is pushed to and runs 32 checks, of which one fails in every fifth
    Then GitHub has sent 1600 check events
    And every fifth check is red, and the others are green
    And Closeout has made at most 400 reads and 400 requests in all

    Examples:
      | database |
      | sqlite   |
      | postgres |
