description: >-
  An architect's brief, then the task's mode and a reviewer take turns until the reviewer approves. For a change
  whose design matters or that tests alone cannot judge. Four steps when all goes well.
subtasks: false
steps:
  brief:
    mode: solution-architect
    read_only: true
    artifact: .state/design/{task}-brief.md
    prompt: |
      Write the coder's brief as your `summary`: the approach and why, the files to change, the interfaces, the
      code to take as an example, and the edge cases. Keep it to a page. Plan no subtasks; one coder does all of it.
    next: read

  read:
    mode: $suggested_mode
    read_only: true
    prompt: |
      Write nothing yet. Read the architect's brief (its full text is in .state/design/) and the code it names.
      - `ready`: you could start now.
      - `questions`: the brief leaves open something that would change what you write. Put all of it in
        `questions`, because the architect answers only once.
    outcomes: { ready: round, questions: clarify }

  clarify:
    mode: solution-architect
    read_only: true
    artifact: .state/design/{task}-answers.md
    prompt: |
      Answer each of the coder's questions in your `summary`. There is no second exchange, so decide rather than
      list options, and say so where an answer corrects your brief.
    next: round

  # A round is a flow of its own so that each round gets its own two exchanges. It ends on approval.
  round:
    flow: review-round
    max_visits: 3
    outcomes: { end: end, fail: round }
    exhausted: unapproved

  unapproved:
    ask: >-
      The reviewer has not approved this change, so nothing has landed. The work and the open findings are kept.
      Should they try another round (your note goes to both), should it land as it is, or should it be dropped?
    outcomes: { another-round: extra-round, land: end, drop: fail }

  extra-round:
    flow: review-round
    outcomes: { end: end, fail: unapproved }
