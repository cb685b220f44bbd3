# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    020:feat:validated: Validated
    030:feat:cancelled: Cancelled
    040:feat:later: Pending
  spend:
    cost_usd: 0.5
    tokens: 220
  questions: {}
files:
  .state/run/.gitignore: |
    *
  .state/run/attempts/fh7yiv-1/attempt.json: '{"order":{"id":"fh7yiv-1","number":1,"taskId":"010:feat:archived","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-0e17f7fe3802/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-0e17f7fe3802/taskbus-1/.state/tasks/010#feat#archived.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092919-fh7yiv"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":3478,"started":"00000000:167234"}}'
  .state/run/attempts/fh7yiv-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"6188b78ce3e5ccb7a87d879123feb2db045ed78d"}}'
  .state/run/attempts/fh7yiv-1/exit-code: |
    0
  .state/run/attempts/fh7yiv-1/result.json: '{"taskId":"010:feat:archived","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/fh7yiv-1/stderr: ""
  .state/run/attempts/fh7yiv-1/stdout: ""
  .state/run/attempts/v5ussg-1/attempt.json: '{"order":{"id":"v5ussg-1","number":1,"taskId":"020:feat:validated","step":"write","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-0e17f7fe3802/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-0e17f7fe3802/taskbus-1/.state/tasks/020#feat#validated.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092923-v5ussg"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":3573,"started":"00000000:167576"}}'
  .state/run/attempts/v5ussg-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"da8e406b7d7c3957d521aecd5f59f3dfefc7fa3a"}}'
  .state/run/attempts/v5ussg-1/exit-code: |
    0
  .state/run/attempts/v5ussg-1/result.json: '{"taskId":"020:feat:validated","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/v5ussg-1/stderr: ""
  .state/run/attempts/v5ussg-1/stdout: ""
  .state/run/attempts/v5ussg-3/attempt.json: "{\"order\":{\"id\":\"v5ussg-3\",\"number\":2,\"taskId\":\"020:feat:validated\",\"step\":\"validate\",\"outcomes\":[\"validated\",\"failed\"],\"needsOutcome\":true,\"maySplit\":true,\"work\":{\"kind\":\"mode\",\"mode\":\"guardian-validator\",\"tier\":\"cheap\",\"runner\":\"puppet\",\"edit\":[\".state/reports/**\"],\"prompt\":\"Judge this task's own change. Choose the outcome:\\n- `validated`: you have evidence for every acceptance criterion.\\n- `failed`: at least one is unmet. Give a finding for each, since the coder works from them.\\n\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-0e17f7fe3802/taskbus-1\",\"inPlace\":false,\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-0e17f7fe3802/taskbus-1/.state/tasks/020#feat#validated.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T092923-v5ussg\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[\".state/reports/**\"],\"mustNotModify\":[],\"dropStrays\":true},\"process\":{\"pid\":3608,\"started\":\"00000000:167668\"}}"
  .state/run/attempts/v5ussg-3/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"da8e406b7d7c3957d521aecd5f59f3dfefc7fa3a"}}'
  .state/run/attempts/v5ussg-3/exit-code: |
    0
  .state/run/attempts/v5ussg-3/previous-result.json: '{"taskId":"020:feat:validated","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/v5ussg-3/result.json: '{"taskId":"020:feat:validated","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"validated"}'
  .state/run/attempts/v5ussg-3/stderr: ""
  .state/run/attempts/v5ussg-3/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"a46e63dccf19","text":"{\"description\":\"Do 010:feat:archived\",\"details\":{}}"}
    {"digest":"4c768f4743d5","text":"{\"description\":\"Do 020:feat:validated\",\"details\":{\"acceptance_criteria\":\"It is there\",\"verify\":\"git --version\"}}"}
  .state/run/git/landed/56bb09e047c2176842ebe2f0cda4a101.json: '{"id":"fh7yiv-2","work":"387c2db2a1e6168ee8499ab03eb797e34f598bd9","commit":"45fc48546b4061425fea6544cf1fafa888083ece","checks":"The check \"test\" passed."}'
  .state/run/git/landed/c9509058a37d5313318dd8f052485478.json: '{"id":"v5ussg-4","work":"53fc05443ca06d13146b329366fea0eab3505fa9","commit":"f6a14b34b2231cf9faae9888b64431374bbc7c94","checks":"The check \"test\" passed."}'
  .state/run/git/log: ""
  .state/run/git/paths: ".state/archive/20261226T092921-zcl8.json\0.state/archive/20261226T092921-zcl8/010#feat#archived.json\0.state/journal/20261226-commands-v5vllz.jsonl\0.state/journal/20261226T092923-v5ussg.jsonl\0.state/tasks/010#feat#archived.json\0.state/tasks/020#feat#validated.json\0project_overview.json\0"
  .state/run/passed-checks/116566deacaccbf881eed6e6f311439ad2bd767c36f65959dcbe5fb3df4ac0fe: ""
  .state/run/passed-checks/4ae16d6583fbf2a794b6de1385ef21a4ca7c6369236366675d646e80e29944cf: ""
  .state/run/passed-checks/6221412f77a7fe9abe7d65b2ae370fb4cac021afbfc110e4045701f86c91e150: ""
  .state/run/passed-checks/6abe317e59252e04801e6c346cf3b1e024a149f5141a77cd7bcb277a1d6e8e39: ""
  .state/run/plans/work/journal-token: v5vllz
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "020:feat:validated",
          "description": "Do 020:feat:validated",
          "status": "Validated",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated",
            "acceptance_criteria": "It is there",
            "verify": "git --version"
          },
          "progress": {"revision":7,"status":"Validated","attempts":2,"started":3,"last_attempt":"v5ussg-3","writer":"write","basis":"4c768f4743d5","wrote":true,"cost_usd":0.5,"tokens":220,"digests":["ceedc9540502","75811175cc2c"],"commit":"f6a14b34b2231cf9faae9888b64431374bbc7c94"},
          "validation_result": "Validated"
        },
        {
          "taskId": "030:feat:cancelled",
          "description": "Do 030:feat:cancelled",
          "status": "Cancelled",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Cancelled","obeyed":["1:Cancelled"]}
        },
        {
          "taskId": "040:feat:later",
          "description": "Do 040:feat:later",
          "status": "Pending",
          "dependencies": [
            "010:feat:archived",
            "020:feat:validated"
          ],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        }
      ],
      "revision": 1
    }
  .state/run/threads/010#feat#archived.jsonl: |
    {"kind":"result","step":"work","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
  .state/run/threads/020#feat#validated.jsonl: |
    {"kind":"result","step":"write","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
    {"kind":"checks","step":"check","outcome":"pass","text":"The check \"test\" passed."}
    {"kind":"result","step":"validate","mode":"guardian-validator","attempt":2,"wrote":false,"outcome":"validated","text":"Did it."}
git:
  refs:
    - 1139e58b5ad1dd9d1884bf5e03113c965b7a0ef3 refs/heads/work
  stream: |
    blob
    mark :1
    data 23
    run/
    config.local.yaml

    blob
    mark :2
    data 86
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0
    checks:
      test: git --version

    blob
    mark :3
    data 1140
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:archived",
          "description": "Do 010:feat:archived",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        },
        {
          "taskId": "020:feat:validated",
          "description": "Do 020:feat:validated",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated",
            "acceptance_criteria": "It is there",
            "verify": "git --version"
          }
        },
        {
          "taskId": "030:feat:cancelled",
          "description": "Do 030:feat:cancelled",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        },
        {
          "taskId": "040:feat:later",
          "description": "Do 040:feat:later",
          "status": "Pending",
          "dependencies": [
            "010:feat:archived",
            "020:feat:validated"
          ],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        }
      ]
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :4
    author Tester <tester@example.com> 1798277358 +0000
    committer Tester <tester@example.com> 1798277358 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 8
    Written

    commit worktrees/taskbus-1/HEAD
    mark :6
    author Tester <tester@example.com> 1798277360 +0000
    committer Tester <tester@example.com> 1798277360 +0000
    data 69
    feat: do 010:feat:archived

    Did it.

    Taskbus-Task: 010:feat:archived
    from :4
    M 100644 :5 archived.txt

    blob
    mark :7
    data 1688
    {"time":"2026-12-26T09:29:19.584Z","type":"run_started","run":"20261226T092919-fh7yiv","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:29:20.036Z","type":"status_changed","taskId":"010:feat:archived","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:29:20.037Z","type":"attempt_started","taskId":"010:feat:archived","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:29:20.675Z","type":"spent","taskId":"010:feat:archived","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:29:20.675Z","type":"attempt_ended","taskId":"010:feat:archived","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:29:20.675Z","type":"status_changed","taskId":"010:feat:archived","from":"In Progress","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:29:21.155Z","type":"status_changed","taskId":"010:feat:archived","from":"Implemented","to":"Done","reason":"landed as 45fc485","evidence":["The check \"test\" passed."],"by":"coordinator"}
    {"time":"2026-12-26T09:29:21.209Z","type":"run_ended","summary":{"exit_code":0,"seconds":1.6,"counts":{"Pending":0,"In Progress":0,"Implemented":0,"Done":1,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":0.25,"unknown_cost":false,"tokens":110,"by_task":{},"by_mode":{"coder-monk":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}}}}}

    blob
    mark :8
    data 149
    {"taskId":"010:feat:archived","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}
    blob
    mark :9
    data 1398
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:archived",
          "description": "Do 010:feat:archived",
          "status": "Done",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":3,"status":"Done","attempts":1,"started":1,"last_attempt":"fh7yiv-1","writer":"work","basis":"a46e63dccf19","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["45f50553de5c"],"commit":"45fc48546b4061425fea6544cf1fafa888083ece"}
        },
        {
          "taskId": "020:feat:validated",
          "description": "Do 020:feat:validated",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated",
            "acceptance_criteria": "It is there",
            "verify": "git --version"
          }
        },
        {
          "taskId": "030:feat:cancelled",
          "description": "Do 030:feat:cancelled",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        },
        {
          "taskId": "040:feat:later",
          "description": "Do 040:feat:later",
          "status": "Pending",
          "dependencies": [
            "010:feat:archived",
            "020:feat:validated"
          ],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        }
      ]
    }

    commit worktrees/taskbus-1/HEAD
    mark :10
    author Tester <tester@example.com> 1798277361 +0000
    committer Tester <tester@example.com> 1798277361 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :6
    M 100644 :7 .state/journal/20261226T092919-fh7yiv.jsonl
    M 100644 :8 .state/tasks/010#feat#archived.json
    M 100644 :9 project_overview.json

    commit refs/heads/work
    mark :11
    author Tester <tester@example.com> 1798277365 +0000
    committer Tester <tester@example.com> 1798277365 +0000
    data 71
    feat: do 020:feat:validated

    Did it.

    Taskbus-Task: 020:feat:validated
    from :10
    M 100644 :5 validated.txt

    blob
    mark :12
    data 550
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:archived",
          "description": "Do 010:feat:archived",
          "status": "Done",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":3,"status":"Done","attempts":1,"started":1,"last_attempt":"fh7yiv-1","writer":"work","basis":"a46e63dccf19","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["45f50553de5c"],"commit":"45fc48546b4061425fea6544cf1fafa888083ece"}
        }
      ]
    }

    blob
    mark :13
    data 295
    {"time":"2026-12-26T09:29:21.940Z","type":"task_removed","taskId":"010:feat:archived","reason":"It was archived.","by":"person","user":"root"}
    {"time":"2026-12-26T09:29:22.216Z","type":"status_changed","taskId":"030:feat:cancelled","from":"Pending","to":"Cancelled","by":"person","user":"root"}

    blob
    mark :14
    data 2558
    {"time":"2026-12-26T09:29:23.023Z","type":"run_started","run":"20261226T092923-v5ussg","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:29:23.459Z","type":"status_changed","taskId":"020:feat:validated","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:29:23.460Z","type":"attempt_started","taskId":"020:feat:validated","attempt":1,"step":"write","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:29:24.148Z","type":"spent","taskId":"020:feat:validated","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:29:24.149Z","type":"attempt_ended","taskId":"020:feat:validated","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:29:24.363Z","type":"checked","taskId":"020:feat:validated","outcome":"pass","reason":"The check \"test\" passed."}
    {"time":"2026-12-26T09:29:24.364Z","type":"attempt_started","taskId":"020:feat:validated","attempt":2,"step":"validate","mode":"guardian-validator","tier":"cheap","runner":"puppet"}
    {"time":"2026-12-26T09:29:24.893Z","type":"spent","taskId":"020:feat:validated","mode":"guardian-validator","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:29:24.894Z","type":"attempt_ended","taskId":"020:feat:validated","attempt":2,"mode":"guardian-validator","status":"Done","outcome":"validated","summary":"Did it."}
    {"time":"2026-12-26T09:29:24.894Z","type":"status_changed","taskId":"020:feat:validated","from":"In Progress","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:29:25.269Z","type":"status_changed","taskId":"020:feat:validated","from":"Implemented","to":"Validated","reason":"landed as f6a14b3","evidence":["The check \"test\" passed.","Its verify command passed: git --version"],"by":"coordinator"}
    {"time":"2026-12-26T09:29:25.317Z","type":"run_ended","summary":{"exit_code":0,"seconds":2.3,"counts":{"Pending":0,"In Progress":0,"Implemented":0,"Done":0,"Validated":1,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":0.5,"unknown_cost":false,"tokens":220,"by_task":{},"by_mode":{"coder-monk":{"cost_usd":0.25,"unknown_cost":false,"tokens":110},"guardian-validator":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":0.5,"unknown_cost":false,"tokens":220}}}}}

    blob
    mark :15
    data 172
    {"taskId":"020:feat:validated","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"validated"}
    blob
    mark :16
    data 1337
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "020:feat:validated",
          "description": "Do 020:feat:validated",
          "status": "Validated",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated",
            "acceptance_criteria": "It is there",
            "verify": "git --version"
          },
          "progress": {"revision":7,"status":"Validated","attempts":2,"started":3,"last_attempt":"v5ussg-3","writer":"write","basis":"4c768f4743d5","wrote":true,"cost_usd":0.5,"tokens":220,"digests":["ceedc9540502","75811175cc2c"],"commit":"f6a14b34b2231cf9faae9888b64431374bbc7c94"},
          "validation_result": "Validated"
        },
        {
          "taskId": "030:feat:cancelled",
          "description": "Do 030:feat:cancelled",
          "status": "Cancelled",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Cancelled","obeyed":["1:Cancelled"]}
        },
        {
          "taskId": "040:feat:later",
          "description": "Do 040:feat:later",
          "status": "Pending",
          "dependencies": [
            "010:feat:archived",
            "020:feat:validated"
          ],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        }
      ],
      "revision": 1
    }

    commit refs/heads/work
    mark :17
    author Tester <tester@example.com> 1798277365 +0000
    committer Tester <tester@example.com> 1798277365 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :11
    M 100644 :12 .state/archive/20261226T092921-zcl8.json
    M 100644 :8 .state/archive/20261226T092921-zcl8/010#feat#archived.json
    M 100644 :13 .state/journal/20261226-commands-v5vllz.jsonl
    M 100644 :14 .state/journal/20261226T092923-v5ussg.jsonl
    D .state/tasks/010#feat#archived.json
    M 100644 :15 .state/tasks/020#feat#validated.json
    M 100644 :16 project_overview.json
