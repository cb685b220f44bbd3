# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses: {}
  spend:
    cost_usd: 0
    tokens: 0
  questions: {}
files:
  .state/run/.gitignore: |
    *
  .state/run/background/1798277609416-h68v.jsonl: |
    {"time":"2026-12-26T09:33:30.274Z","type":"run_started","run":"20261226T093330-kswnkp","jobs":4,"in_place":false,"budget_usd":10}
    {"time":"2026-12-26T09:33:30.567Z","type":"question_answered","questionId":"q-758aa4a9","answer":"Paint the door green","by":"person"}
    {"time":"2026-12-26T09:33:30.678Z","type":"progress","closed":0,"total":0,"spend":{"cost_usd":0,"unknown_cost":false,"tokens":0}}
    {"time":"2026-12-26T09:33:31.783Z","type":"run_ended","summary":{"exit_code":0,"seconds":1.5,"counts":{"Pending":0,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"stopped":"Stopped. Partial work is kept, and `taskbus run` goes on from it.","spend":{"cost_usd":0,"unknown_cost":false,"tokens":0,"by_task":{},"by_mode":{},"by_model":{}}}}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T093330-kswnkp.jsonl\0.state/questions/q-758aa4a9.json\0"
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": []
    }
git:
  refs:
    - b4aa8155c5b0c255e3e395efd4dbccae6b537277 refs/heads/work
  stream: |
    blob
    mark :1
    data 23
    run/
    config.local.yaml

    blob
    mark :2
    data 56
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0

    blob
    mark :3
    data 65
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": []
    }

    reset refs/heads/work
    commit refs/heads/work
    mark :4
    author Tester <tester@example.com> 1798277608 +0000
    committer Tester <tester@example.com> 1798277608 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 710
    {"time":"2026-12-26T09:33:30.274Z","type":"run_started","run":"20261226T093330-kswnkp","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:33:30.567Z","type":"question_answered","questionId":"q-758aa4a9","answer":"Paint the door green","by":"person"}
    {"time":"2026-12-26T09:33:31.783Z","type":"run_ended","summary":{"exit_code":0,"seconds":1.5,"counts":{"Pending":0,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"stopped":"Stopped. Partial work is kept, and `taskbus run` goes on from it.","spend":{"cost_usd":0,"unknown_cost":false,"tokens":0,"by_task":{},"by_mode":{},"by_model":{}}}}

    blob
    mark :6
    data 185
    {
      "id": "q-758aa4a9",
      "kind": "request",
      "question": "What do you want done?",
      "free_text": true,
      "answer": "Paint the door green",
      "asked_at": "2026-12-26T09:33:30.286Z"
    }

    commit refs/heads/work
    mark :7
    author Tester <tester@example.com> 1798277611 +0000
    committer Tester <tester@example.com> 1798277611 +0000
    data 71
    chore: update taskbus state

    The plan, results and journal at a pause.
    from :4
    M 100644 :5 .state/journal/20261226T093330-kswnkp.jsonl
    M 100644 :6 .state/questions/q-758aa4a9.json
