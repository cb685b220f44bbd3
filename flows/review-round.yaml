description: One round of the review flow. It reaches `end` on approval, and `fail` otherwise.
internal: true
steps:
  write:
    mode: $suggested_mode
    prompt: |
      Follow the architect's brief (its full text is in .state/design/). After a review, deal with each finding:
      fix it, or say in your `summary` why the code is right as it is.
      - `done`: the change is ready for review.
      - `question`: you need the reviewer's answer before you can go on. Put it in `questions`. You may ask twice
        in a round; after that the work is reviewed as it stands.
    outcomes: { done: review, question: reviewer-answers }
    next: review

  reviewer-answers:
    mode: code-critic
    read_only: true
    max_visits: 2
    prompt: The coder has a question for you. Answer it in your `summary`. The review itself comes later.
    next: write
    exhausted: review

  review:
    mode: code-critic
    read_only: true
    prompt: |
      Review the change against the task and the architect's brief.
      - `approved`: it can land as it is. Minor findings are recorded and do not stand in the way.
      - `question`: your verdict depends on something that only the coder knows. Put it in `questions`. You may
        ask twice in a round; a third question counts as `changes`.
      - `changes`: it has a major finding.
      - `critical`: it has a critical finding.
    outcomes: { approved: end, question: coder-answers, changes: fail, critical: fail }

  coder-answers:
    mode: $suggested_mode
    read_only: true
    max_visits: 2
    prompt: The reviewer has a question for you. Answer it in your `summary`, and change nothing.
    next: review
    exhausted: fail
