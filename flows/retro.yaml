description: Judge the changes on trial, and propose small ones against what keeps going wrong.
internal: true
steps:
  look:
    run: taskbus step retro-look
    read_only: true
    outcomes: { patterns: advise, nothing: end }

  advise:
    mode: retrospector
    read_only: true
    max_visits: 2
    next: propose

  # `unusable`: it could take none of the adjustments, and has said why.
  propose:
    run: taskbus step retro-propose
    read_only: true
    outcomes: { proposed: end, nothing: end, unusable: advise }
