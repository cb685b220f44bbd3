description: >-
  From an idea or a document to a spec, and a plan of epics, stories and tasks. The user is interviewed first unless
  the document is complete.
internal: true
steps:
  read:
    mode: requirements-analyst
    tier: cheap
    read_only: true
    prompt: |
      Write no spec yet. Judge only whether the request, with any document that it names, says enough to write one.
      Put what is missing in your `summary`, in a sentence or two addressed to the user.
      - `complete`: it says who the product is for, what it must do and where it stops. Small gaps do not count.
      - `sketch`: you would have to guess at one of those.
    outcomes: { complete: specify, sketch: scale }

  scale:
    ask: >-
      How big should this be: a prototype to try the idea, a product that people will rely on, or a platform that
      others will build on?
    outcomes: { prototype: focus, product: focus, platform: focus }
    next: focus

  focus:
    ask: What matters most when there is a choice to make?
    outcomes: { ship-soon: probe, ease-of-use: probe, reliability: probe, security: probe, performance: probe }
    next: probe

  probe:
    mode: requirements-analyst
    tier: standard
    read_only: true
    max_visits: 3
    prompt: |
      Write no spec yet. Given the user's answers so far, is there something whose answer would change what gets
      built? Let their scale and focus guide you: a prototype needs little, and security calls for other questions
      than speed does. Ask nothing that the project or an earlier answer settles. You get three questions at most.
      - `enough`: you could write the spec now, with a few harmless assumptions.
      - `ask`: put the one question that matters most in `questions`, in words that need no knowledge of the code. In
        your `summary`, tell the user what you will assume if they answer only "continue".
    outcomes: { enough: specify, ask: follow-up }
    exhausted: specify

  follow-up: { ask: $questions, next: probe }

  specify:
    mode: requirements-analyst
    read_only: true
    artifact: .state/specs/{task}.md
    prompt: Write the spec as your `summary`, to the scale and with the focus that the user chose, if they were asked.
    next: plan

  # The task ends when the subtasks have.
  plan:
    mode: strategic-planner
    leaf_minutes: 45
    prompt: |
      Plan the spec above, whose full text is in .state/specs/. Return the whole plan as one list of subtasks:
      - Epics (`TEMP:epic:…`) are the large areas, and stories (`TEMP:story:…`) are things that a user can do. Each
        needs only a `description`, and a story its epic as `parentTaskId`. Nobody works on them: they are done when
        their parts are. Leave out a level that would hold a single item.
      - Tasks are the leaves, each with its story as `parentTaskId`. A task has one `deliverable`, at least one of
        `acceptance_criteria` that can be measured or observed, and `estimated_minutes` of at most 45. If an honest
        estimate is higher, or the deliverable needs an "and", split the task.
      - Scaffolding comes before features. Where the project lacks its manifest, build, test runner or skeleton, put
        those in a first epic, and make each other epic depend on it. Its tasks take the flow `direct`.
      - Every requirement belongs to some task. In each task's `context`, give the spec's path and its requirements.
    next: end
