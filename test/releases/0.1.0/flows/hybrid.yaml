description: >-
  Consensus on the approach, then the curator's plan is carried out as subtasks. For a change where the hard part
  is deciding how to do it.
steps:
  generate:
    mode: consensus-generator
    read_only: true
    prompt: The question is how to carry out this task. Propose the approach; others will write the code.
    next: refine

  refine:
    mode: consensus-refiner
    read_only: true
    prompt: The draft is an approach to this task. Look above all for a simpler one, and for steps that it misses.
    next: validate

  validate:
    mode: consensus-validator
    read_only: true
    prompt: The draft is an approach to this task. Check that it would work in this code, and what it would break.
    next: curate

  # The task ends when the subtasks have.
  curate:
    mode: consensus-curator
    read_only: true
    must_plan: true
    artifact: .state/design/{task}.md
    prompt: |
      Give the settled approach and its reasons as your `summary`, and the work as `planned_subtasks`. Each
      subtask goes to an agent that has seen none of this discussion, so give it:
      - one deliverable, and `acceptance_criteria` that someone else can check;
      - in `context`, the steps, the files, an example to follow, the libraries to use or avoid, and the tests and
        edge cases;
      - a `suggested_mode` from the list, a `tier` that fits its difficulty, and for code the flow `validated`;
      - `dependencies` on the subtasks whose results it needs or whose files it shares, and on no others.
      Then choose the outcome:
      - `planned`: the subtasks carry out the approach.
      - `nothing`: the settled approach is to change nothing.
    outcomes: { planned: end, nothing: end }
    next: end
