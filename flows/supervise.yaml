description: Judges a task whose retries are spent. `end` grants the failed step one more try, and `fail` asks the user.
internal: true
steps:
  judge:
    mode: supervisor
    read_only: true
    prompt: |
      Choose the outcome:
      - `minor`: the approach is sound, and the failure is a slip or bad luck. Name the slip in your `summary`.
      - `sharpen`: the agent misread the task or lacks a fact. Write what it should do differently as your `summary`.
      - `reroute`: the mode lacks the access or the skill. Name a better one in `recommended_mode`.
      - `split`: the task is too much for one attempt. Return its parts as `planned_subtasks`.
      - `person`: another try would end the same way. Your `summary` is what the user reads first.
    outcomes: { minor: end, sharpen: end, reroute: end, split: end, person: fail }
