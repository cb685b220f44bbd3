# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:writing: Pending
    020:feat:validating: Pending
    030:feat:parallel: Pending
  spend:
    cost_usd: 0.75
    tokens: 330
  questions: {}
files:
  .state/run/.gitignore: |
    *
  .state/run/attempts/myp6pa-1/attempt.json: '{"order":{"id":"myp6pa-1","number":1,"taskId":"010:feat:writing","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-1/.state/tasks/010#feat#writing.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093003-myp6pa"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":4809,"started":"00000000:171629"}}'
  .state/run/attempts/myp6pa-1/ending.json: '{"outcome":{"calls":[],"cause":"stopped"},"change":{"input":"661f1ad0095e6caa953529412a220c53bd7536b0"}}'
  .state/run/attempts/myp6pa-1/stderr: ""
  .state/run/attempts/myp6pa-1/stdout: ""
  .state/run/attempts/myp6pa-2/attempt.json: '{"order":{"id":"myp6pa-2","number":1,"taskId":"020:feat:validating","step":"write","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-2","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-2/.state/tasks/020#feat#validating.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093003-myp6pa"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":4798,"started":"00000000:171619"}}'
  .state/run/attempts/myp6pa-2/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"b9cacda7507c1cf1ca7a80f7b2d822f39f58d575"}}'
  .state/run/attempts/myp6pa-2/exit-code: |
    0
  .state/run/attempts/myp6pa-2/result.json: '{"taskId":"020:feat:validating","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/myp6pa-2/stderr: ""
  .state/run/attempts/myp6pa-2/stdout: ""
  .state/run/attempts/myp6pa-3/attempt.json: '{"order":{"id":"myp6pa-3","number":1,"taskId":"030:feat:parallel","step":"write","outcomes":[],"needsOutcome":false,"maySplit":false,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-3","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-3/.state/tasks/030#feat#parallel.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093003-myp6pa"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":4806,"started":"00000000:171625"}}'
  .state/run/attempts/myp6pa-3/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"6c4776fdfc032cc2c3e735f5523e2c1bb353a6f0"}}'
  .state/run/attempts/myp6pa-3/exit-code: |
    0
  .state/run/attempts/myp6pa-3/result.json: '{"taskId":"030:feat:parallel","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/myp6pa-3/stderr: ""
  .state/run/attempts/myp6pa-3/stdout: ""
  .state/run/attempts/myp6pa-5/attempt.json: '{"order":{"id":"myp6pa-5","number":2,"branch":0,"taskId":"030:feat:parallel","step":"critics","outcomes":["approved","changes"],"needsOutcome":true,"maySplit":false,"work":{"kind":"mode","mode":"security-critic","tier":"smart","runner":"puppet","edit":[]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-3","inPlace":false,"resultPath":"<<scratch>>/project/.state/run/attempts/myp6pa-5/result.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093003-myp6pa"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"process":{"pid":4871,"started":"00000000:171716"}}'
  .state/run/attempts/myp6pa-5/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"6c4776fdfc032cc2c3e735f5523e2c1bb353a6f0"}}'
  .state/run/attempts/myp6pa-5/exit-code: |
    0
  .state/run/attempts/myp6pa-5/result.json: '{"taskId":"030:feat:parallel","status":"Done","summary":"The key is logged.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"changes","findings":[{"severity":"major","detail":"The key is logged."}]}'
  .state/run/attempts/myp6pa-5/stderr: ""
  .state/run/attempts/myp6pa-5/stdout: ""
  .state/run/attempts/myp6pa-6/attempt.json: '{"order":{"id":"myp6pa-6","number":3,"branch":1,"taskId":"030:feat:parallel","step":"critics","outcomes":["approved","changes"],"needsOutcome":true,"maySplit":false,"work":{"kind":"mode","mode":"code-critic","tier":"smart","runner":"puppet","edit":[]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-3","inPlace":false,"resultPath":"<<scratch>>/project/.state/run/attempts/myp6pa-6/result.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093003-myp6pa"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"process":{"pid":4869,"started":"00000000:171715"}}'
  .state/run/attempts/myp6pa-6/ending.json: '{"outcome":{"calls":[],"cause":"stopped"},"change":{"input":"6c4776fdfc032cc2c3e735f5523e2c1bb353a6f0"}}'
  .state/run/attempts/myp6pa-6/stderr: ""
  .state/run/attempts/myp6pa-6/stdout: ""
  .state/run/attempts/myp6pa-7/attempt.json: "{\"order\":{\"id\":\"myp6pa-7\",\"number\":2,\"taskId\":\"020:feat:validating\",\"step\":\"validate\",\"outcomes\":[\"validated\",\"failed\"],\"needsOutcome\":true,\"maySplit\":true,\"work\":{\"kind\":\"mode\",\"mode\":\"guardian-validator\",\"tier\":\"cheap\",\"runner\":\"puppet\",\"edit\":[\".state/reports/**\"],\"prompt\":\"Judge this task's own change. Choose the outcome:\\n- `validated`: you have evidence for every acceptance criterion.\\n- `failed`: at least one is unmet. Give a finding for each, since the coder works from them.\\n\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-2\",\"inPlace\":false,\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-cc29386bb6ba/taskbus-2/.state/tasks/020#feat#validating.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093003-myp6pa\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[\".state/reports/**\"],\"mustNotModify\":[],\"dropStrays\":true},\"process\":{\"pid\":4885,\"started\":\"00000000:171723\"}}"
  .state/run/attempts/myp6pa-7/ending.json: '{"outcome":{"calls":[],"cause":"stopped"},"change":{"input":"b9cacda7507c1cf1ca7a80f7b2d822f39f58d575"}}'
  .state/run/attempts/myp6pa-7/stderr: ""
  .state/run/attempts/myp6pa-7/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"e087fa80cf76","text":"{\"description\":\"Do 020:feat:validating\",\"details\":{}}"}
    {"digest":"c780fdb56bd6","text":"{\"description\":\"Do 030:feat:parallel\",\"details\":{}}"}
    {"digest":"6a44ed3c7890","text":"{\"description\":\"Do 010:feat:writing\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T093003-myp6pa.jsonl\0.state/tasks/020#feat#validating.json\0.state/tasks/030#feat#parallel.json\0project_overview.json\0"
  .state/run/passed-checks/6abe317e59252e04801e6c346cf3b1e024a149f5141a77cd7bcb277a1d6e8e39: ""
  .state/run/passed-checks/f70f413a3bfa1ceb66a97470f37737649fe6fdea34e57546bfa0198f73989118: ""
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:writing",
          "description": "Do 010:feat:writing",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Pending","step":"work","stage":"due","attempts":1,"started":1,"last_attempt":"myp6pa-1","writer":"work","basis":"6a44ed3c7890","wrote":true,"interrupted":true}
        },
        {
          "taskId": "020:feat:validating",
          "description": "Do 020:feat:validating",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          },
          "progress": {"revision":6,"status":"Pending","step":"validate","stage":"due","attempts":2,"started":3,"last_attempt":"myp6pa-7","writer":"write","basis":"e087fa80cf76","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["139d300ea238"],"interrupted":true}
        },
        {
          "taskId": "030:feat:parallel",
          "description": "Do 030:feat:parallel",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": {
              "steps": {
                "write": {
                  "mode": "coder-monk",
                  "max_visits": 2,
                  "next": "critics"
                },
                "critics": {
                  "parallel": [
                    "security-critic",
                    "code-critic"
                  ],
                  "outcomes": {
                    "approved": "end",
                    "changes": "write"
                  }
                }
              }
            }
          },
          "progress": {"revision":5,"status":"Pending","visits":{"write":1},"step":"critics","stage":"due","attempts":3,"started":3,"last_attempt":"myp6pa-6","writer":"write","basis":"c780fdb56bd6","wrote":true,"cost_usd":0.5,"tokens":220,"digests":["93dae4541c87","5970bf468c2b"],"findings":[{"severity":"major","detail":"The key is logged.","step":"critics (security-critic)"}],"branches":{"0":"changes"},"interrupted":true}
        }
      ]
    }
  .state/run/threads/010#feat#writing.jsonl: |
    {"kind":"note","text":"Attempt 1 was interrupted, and its partial work is kept. It was stopped."}
  .state/run/threads/020#feat#validating.jsonl: |
    {"kind":"result","step":"write","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
    {"kind":"checks","step":"check","outcome":"pass","text":"The check \"test\" passed."}
    {"kind":"note","text":"Attempt 2 was interrupted, and its partial work is kept. It was stopped."}
  .state/run/threads/030#feat#parallel.jsonl: |
    {"kind":"result","step":"write","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
    {"kind":"result","step":"critics","mode":"security-critic","attempt":2,"wrote":false,"outcome":"changes","text":"The key is logged.","findings":[{"severity":"major","detail":"The key is logged."}]}
    {"kind":"note","text":"Attempt 3 was interrupted, and its partial work is kept. It was stopped."}
git:
  refs:
    - f10b2b5a4806d293bcc11d1ae2ddc36ddc0a3f4f refs/heads/work
    - 937d9774b7d69ea06124ca4f77767358d710f4a6 refs/taskbus/010#feat#writing
    - 1b11c07cf3c4383b4ebce81f79ae2732b8042a58 refs/taskbus/020#feat#validating
    - 9d476357f0df865842ebc1c7d418b9f064bbc767 refs/taskbus/030#feat#parallel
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
    data 1235
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:writing",
          "description": "Do 010:feat:writing",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        },
        {
          "taskId": "020:feat:validating",
          "description": "Do 020:feat:validating",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          }
        },
        {
          "taskId": "030:feat:parallel",
          "description": "Do 030:feat:parallel",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": {
              "steps": {
                "write": {
                  "mode": "coder-monk",
                  "max_visits": 2,
                  "next": "critics"
                },
                "critics": {
                  "parallel": [
                    "security-critic",
                    "code-critic"
                  ],
                  "outcomes": {
                    "approved": "end",
                    "changes": "write"
                  }
                }
              }
            }
          }
        }
      ]
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :4
    author Tester <tester@example.com> 1798277402 +0000
    committer Tester <tester@example.com> 1798277402 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 8
    Written

    commit refs/taskbus/030#feat#parallel
    mark :6
    author taskbus <taskbus@localhost> 1798277404 +0000
    committer taskbus <taskbus@localhost> 1798277404 +0000
    data 66
    Work on 030:feat:parallel

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :5 parallel.txt

    commit refs/taskbus/020#feat#validating
    mark :7
    author taskbus <taskbus@localhost> 1798277404 +0000
    committer taskbus <taskbus@localhost> 1798277404 +0000
    data 68
    Work on 020:feat:validating

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :5 validating.txt

    blob
    mark :8
    data 5
    Half

    commit refs/taskbus/010#feat#writing
    mark :9
    author taskbus <taskbus@localhost> 1798277405 +0000
    committer taskbus <taskbus@localhost> 1798277405 +0000
    data 65
    Work on 010:feat:writing

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :8 half.txt

    blob
    mark :10
    data 4480
    {"time":"2026-12-26T09:30:03.446Z","type":"run_started","run":"20261226T093003-myp6pa","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:30:03.765Z","type":"status_changed","taskId":"010:feat:writing","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:30:03.772Z","type":"attempt_started","taskId":"010:feat:writing","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:30:03.772Z","type":"status_changed","taskId":"020:feat:validating","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:30:03.772Z","type":"attempt_started","taskId":"020:feat:validating","attempt":1,"step":"write","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:30:03.772Z","type":"status_changed","taskId":"030:feat:parallel","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:30:03.772Z","type":"attempt_started","taskId":"030:feat:parallel","attempt":1,"step":"write","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:30:04.564Z","type":"spent","taskId":"020:feat:validating","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:04.564Z","type":"attempt_ended","taskId":"020:feat:validating","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:30:04.772Z","type":"spent","taskId":"030:feat:parallel","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:04.772Z","type":"attempt_ended","taskId":"030:feat:parallel","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:30:04.772Z","type":"attempt_started","taskId":"030:feat:parallel","attempt":2,"step":"critics","mode":"security-critic","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:30:04.772Z","type":"attempt_started","taskId":"030:feat:parallel","attempt":3,"step":"critics","mode":"code-critic","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:30:04.942Z","type":"checked","taskId":"020:feat:validating","outcome":"pass","reason":"The check \"test\" passed."}
    {"time":"2026-12-26T09:30:04.942Z","type":"attempt_started","taskId":"020:feat:validating","attempt":2,"step":"validate","mode":"guardian-validator","tier":"cheap","runner":"puppet"}
    {"time":"2026-12-26T09:30:05.412Z","type":"spent","taskId":"030:feat:parallel","mode":"security-critic","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:05.412Z","type":"attempt_ended","taskId":"030:feat:parallel","attempt":2,"mode":"security-critic","status":"Done","outcome":"changes","summary":"The key is logged."}
    {"time":"2026-12-26T09:30:05.681Z","type":"attempt_ended","taskId":"020:feat:validating","attempt":2,"mode":"guardian-validator"}
    {"time":"2026-12-26T09:30:05.681Z","type":"status_changed","taskId":"020:feat:validating","from":"In Progress","to":"Pending","reason":"It was stopped.","by":"coordinator"}
    {"time":"2026-12-26T09:30:05.681Z","type":"attempt_ended","taskId":"030:feat:parallel","attempt":3,"mode":"code-critic"}
    {"time":"2026-12-26T09:30:05.681Z","type":"status_changed","taskId":"030:feat:parallel","from":"In Progress","to":"Pending","reason":"It was stopped.","by":"coordinator"}
    {"time":"2026-12-26T09:30:05.758Z","type":"attempt_ended","taskId":"010:feat:writing","attempt":1,"mode":"coder-monk"}
    {"time":"2026-12-26T09:30:05.758Z","type":"status_changed","taskId":"010:feat:writing","from":"In Progress","to":"Pending","reason":"It was stopped.","by":"coordinator"}
    {"time":"2026-12-26T09:30:05.778Z","type":"run_ended","summary":{"exit_code":3,"seconds":2.3,"counts":{"Pending":3,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"stopped":"Stopped. Partial work is kept, and `taskbus run` goes on from it.","spend":{"cost_usd":0.75,"unknown_cost":false,"tokens":330,"by_task":{},"by_mode":{"coder-monk":{"cost_usd":0.5,"unknown_cost":false,"tokens":220},"security-critic":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":0.75,"unknown_cost":false,"tokens":330}}}}}

    blob
    mark :11
    data 151
    {"taskId":"020:feat:validating","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}
    blob
    mark :12
    data 149
    {"taskId":"030:feat:parallel","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}
    blob
    mark :13
    data 2126
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:writing",
          "description": "Do 010:feat:writing",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Pending","step":"work","stage":"due","attempts":1,"started":1,"last_attempt":"myp6pa-1","writer":"work","basis":"6a44ed3c7890","wrote":true,"interrupted":true}
        },
        {
          "taskId": "020:feat:validating",
          "description": "Do 020:feat:validating",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          },
          "progress": {"revision":6,"status":"Pending","step":"validate","stage":"due","attempts":2,"started":3,"last_attempt":"myp6pa-7","writer":"write","basis":"e087fa80cf76","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["139d300ea238"],"interrupted":true}
        },
        {
          "taskId": "030:feat:parallel",
          "description": "Do 030:feat:parallel",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": {
              "steps": {
                "write": {
                  "mode": "coder-monk",
                  "max_visits": 2,
                  "next": "critics"
                },
                "critics": {
                  "parallel": [
                    "security-critic",
                    "code-critic"
                  ],
                  "outcomes": {
                    "approved": "end",
                    "changes": "write"
                  }
                }
              }
            }
          },
          "progress": {"revision":5,"status":"Pending","visits":{"write":1},"step":"critics","stage":"due","attempts":3,"started":3,"last_attempt":"myp6pa-6","writer":"write","basis":"c780fdb56bd6","wrote":true,"cost_usd":0.5,"tokens":220,"digests":["93dae4541c87","5970bf468c2b"],"findings":[{"severity":"major","detail":"The key is logged.","step":"critics (security-critic)"}],"branches":{"0":"changes"},"interrupted":true}
        }
      ]
    }

    commit refs/heads/work
    mark :14
    author Tester <tester@example.com> 1798277405 +0000
    committer Tester <tester@example.com> 1798277405 +0000
    data 71
    chore: update taskbus state

    The plan, results and journal at a pause.
    from :4
    M 100644 :10 .state/journal/20261226T093003-myp6pa.jsonl
    M 100644 :11 .state/tasks/020#feat#validating.json
    M 100644 :12 .state/tasks/030#feat#parallel.json
    M 100644 :13 project_overview.json

    reset worktrees/taskbus-3/HEAD
    from :4

    reset worktrees/taskbus-2/HEAD
    from :4
