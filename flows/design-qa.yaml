description: >-
  Scores the UX spec, and drafts fixes for its gaps, which the user accepts or rejects. It writes the spec first if
  there is none. For a product with several pages, before they are built.
steps:
  measure:
    phase: design-qa
    run: taskbus step design measure
    read_only: true
    outcomes: { measured: critique, unusable: write, fail: stuck }

  write:
    mode: ux-specialist
    max_visits: 3
    prompt: |
      Write the UX spec to `.state/design/ux.yaml`, from the task, the specs in .state/specs/ and the pages that the
      product has already. If the file exists, fix only what is said above, and keep the rest as it is. Its shape:

      ```yaml
      tokens:                      # by group; color, type and space at least
        color: { primary: "#1f6feb" }
        type: { body: 16px/1.5 system-ui }
        space: { gap: 8px }
      components:
        sign-in-form: { purpose: Takes an email and a password, tokens: [color.primary, space.gap] }
        order-list: { purpose: One row an order, tokens: [type.body] }
      navigation: [orders]         # the pages that the menu on every page leads to
      pages:                       # a visitor starts at the first
        - id: sign-in
          purpose: Let a customer in
          signs_in: true
          layout: One centred column
          components: [sign-in-form]
          data: [session]          # what it loads or saves; [] for nothing
          states: { loading: The button spins, error: "Wrong email or password." }
          links: [orders]
        - id: orders
          purpose: See past orders
          needs_sign_in: true
          layout: A list under the menu
          components: [order-list]
          data: [orders]
          states: { loading: Grey rows, empty: "No orders yet.", error: "Orders did not load. Try again." }
      flows:                       # each a way through the pages, by their links or the menu
        check an order: [sign-in, orders]
      ```

      - `written`: the file is there.
      - `no-pages`: the product has no pages or screens, and none is planned. Write nothing.
    outcomes: { written: measure, no-pages: end }
    exhausted: stuck

  critique:
    mode: ux-specialist
    read_only: true
    prompt: >-
      Review `.state/design/ux.yaml` against the task and the specs. The gaps above were found by rule and have their
      fixes, so look for what a rule cannot see: a need of the user's that no page meets, a dead end, a destructive
      action with no way back, a message that does not help. Put each in `questions`, as two sentences: the gap, and
      then the exact fix. The user will accept or reject it as it stands. Raise nothing that they have rejected, and
      nothing that is only taste; none at all is a fine answer. Give no findings, and plan no subtasks.
    next: drafts

  # Each draft is a proposal, so the task stays here until all are settled and those accepted have landed.
  drafts:
    run: taskbus step design drafts
    read_only: true
    outcomes: { drafted: gate, unusable: write, fail: stuck }

  gate:
    run: taskbus step design gate
    read_only: true
    outcomes: { passed: end, below: stuck, unusable: write, fail: stuck }

  stuck:
    ask: >-
      The UX spec does not pass. Should it be measured again (commit your own edits first), be revised by the designer
      (your note goes with it), or should the task be dropped?
    outcomes: { again: measure, revise: revise, drop: fail }

  revise:
    mode: ux-specialist
    prompt: >-
      Revise `.state/design/ux.yaml` as the user's note says, or with no note close the gaps listed above. Keep its
      keys as they are, and make no fix that the user has rejected.
    next: measure
