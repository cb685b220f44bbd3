# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:asks: Blocked
    020:feat:confirm: Blocked
    030:feat:fails: Blocked
    040:feat:answered: Blocked
  spend:
    cost_usd: 1.5
    tokens: 660
  questions:
    q-5hrqew-5:
      - continue
      - cancel
    q-5hrqew-10:
      - retry
      - cancel
    q-5hrqew-6:
      - land
      - drop
files:
  .state/questions/q-5hrqew-8.json: |-
    {
      "id": "q-5hrqew-8",
      "taskId": "040:feat:answered",
      "priority": "P1",
      "kind": "blocked",
      "blocked_on": "decision",
      "question": "How many seats?",
      "options": [
        {
          "label": "continue",
          "description": "It is dealt with: go on."
        },
        {
          "label": "cancel",
          "description": "Give the task up."
        }
      ],
      "free_text": true,
      "answer": "Twelve seats, in two rows of six.",
      "details": "Did it.",
      "asked_at": "2026-12-26T09:28:13.224Z"
    }
  .state/run/.gitignore: |
    *
  .state/run/attempts/5hrqew-1/attempt.json: '{"order":{"id":"5hrqew-1","number":1,"taskId":"010:feat:asks","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-1/.state/tasks/010#feat#asks.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092811-5hrqew"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":1679,"started":"00000000:160409"}}'
  .state/run/attempts/5hrqew-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"91f1af0b65d742f17df9108e63de673aca14c213"}}'
  .state/run/attempts/5hrqew-1/exit-code: |
    0
  .state/run/attempts/5hrqew-1/result.json: '{"taskId":"010:feat:asks","status":"Blocked","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"blocked_on":{"kind":"decision","detail":"Which colour?"}}'
  .state/run/attempts/5hrqew-1/stderr: ""
  .state/run/attempts/5hrqew-1/stdout: ""
  .state/run/attempts/5hrqew-2/attempt.json: '{"order":{"id":"5hrqew-2","number":1,"taskId":"020:feat:confirm","step":"write","outcomes":[],"needsOutcome":false,"maySplit":false,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-2","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-2/.state/tasks/020#feat#confirm.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092811-5hrqew"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":1677,"started":"00000000:160405"}}'
  .state/run/attempts/5hrqew-2/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"0bc381fdc6e4f461bc78a43f543b2ce68448f4a0"}}'
  .state/run/attempts/5hrqew-2/exit-code: |
    0
  .state/run/attempts/5hrqew-2/result.json: '{"taskId":"020:feat:confirm","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/5hrqew-2/stderr: ""
  .state/run/attempts/5hrqew-2/stdout: ""
  .state/run/attempts/5hrqew-3/attempt.json: '{"order":{"id":"5hrqew-3","number":1,"taskId":"030:feat:fails","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-3","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-3/.state/tasks/030#feat#fails.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092811-5hrqew"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":1697,"started":"00000000:160431"}}'
  .state/run/attempts/5hrqew-3/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"e01b007d8c073b3d7385de6680e33a7eb1eac187"}}'
  .state/run/attempts/5hrqew-3/exit-code: |
    0
  .state/run/attempts/5hrqew-3/result.json: '{"taskId":"030:feat:fails","status":"Failed","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"error_message":"The disk is full."}'
  .state/run/attempts/5hrqew-3/stderr: ""
  .state/run/attempts/5hrqew-3/stdout: ""
  .state/run/attempts/5hrqew-4/attempt.json: '{"order":{"id":"5hrqew-4","number":1,"taskId":"040:feat:answered","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-4","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-4/.state/tasks/040#feat#answered.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092811-5hrqew"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":1702,"started":"00000000:160436"}}'
  .state/run/attempts/5hrqew-4/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"9ea50b10f23ac27eac9bcf7d698e43689760275c"}}'
  .state/run/attempts/5hrqew-4/exit-code: |
    0
  .state/run/attempts/5hrqew-4/result.json: '{"taskId":"040:feat:answered","status":"Blocked","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"blocked_on":{"kind":"decision","detail":"How many seats?"}}'
  .state/run/attempts/5hrqew-4/stderr: ""
  .state/run/attempts/5hrqew-4/stdout: ""
  .state/run/attempts/5hrqew-7/attempt.json: '{"order":{"id":"5hrqew-7","number":2,"taskId":"030:feat:fails","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"smart","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-3","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-3/.state/tasks/030#feat#fails.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092811-5hrqew"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":1763,"started":"00000000:160551"}}'
  .state/run/attempts/5hrqew-7/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"e01b007d8c073b3d7385de6680e33a7eb1eac187"}}'
  .state/run/attempts/5hrqew-7/exit-code: |
    0
  .state/run/attempts/5hrqew-7/previous-result.json: '{"taskId":"030:feat:fails","status":"Failed","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"error_message":"The disk is full."}'
  .state/run/attempts/5hrqew-7/result.json: '{"taskId":"030:feat:fails","status":"Failed","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"error_message":"The disk is full."}'
  .state/run/attempts/5hrqew-7/stderr: ""
  .state/run/attempts/5hrqew-7/stdout: ""
  .state/run/attempts/5hrqew-9/attempt.json: '{"order":{"id":"5hrqew-9","number":3,"taskId":"030:feat:fails","step":"judge","outcomes":["minor","sharpen","reroute","split","person"],"needsOutcome":true,"maySplit":true,"work":{"kind":"mode","mode":"supervisor","tier":"smart","runner":"puppet","edit":[],"prompt":"Choose the outcome:\n- `minor`: the approach is sound, and the failure is a slip or bad luck. Name the slip in your `summary`.\n- `sharpen`: the agent misread the task or lacks a fact. Write what it should do differently as your `summary`.\n- `reroute`: the mode lacks the access or the skill. Name a better one in `recommended_mode`.\n- `split`: the task is too much for one attempt. Return its parts as `planned_subtasks`.\n- `person`: another try would end the same way. Your `summary` is what the person reads first.\n"}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-3","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-1955f5644504/taskbus-3/.state/tasks/030#feat#fails.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092811-5hrqew"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"process":{"pid":1793,"started":"00000000:160612"}}'
  .state/run/attempts/5hrqew-9/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"e01b007d8c073b3d7385de6680e33a7eb1eac187"}}'
  .state/run/attempts/5hrqew-9/exit-code: |
    0
  .state/run/attempts/5hrqew-9/previous-result.json: '{"taskId":"030:feat:fails","status":"Failed","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"error_message":"The disk is full."}'
  .state/run/attempts/5hrqew-9/result.json: '{"taskId":"030:feat:fails","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"person"}'
  .state/run/attempts/5hrqew-9/stderr: ""
  .state/run/attempts/5hrqew-9/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"bf5cdb784c4e","text":"{\"description\":\"Do 020:feat:confirm\",\"details\":{}}"}
    {"digest":"62eefdfc848e","text":"{\"description\":\"Do 010:feat:asks\",\"details\":{}}"}
    {"digest":"9c14e19074c8","text":"{\"description\":\"Do 030:feat:fails\",\"details\":{}}"}
    {"digest":"5264274d43bd","text":"{\"description\":\"Do 040:feat:answered\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T092811-5hrqew.jsonl\0.state/questions/q-5hrqew-10.json\0.state/questions/q-5hrqew-5.json\0.state/questions/q-5hrqew-6.json\0.state/questions/q-5hrqew-8.json\0.state/tasks/010#feat#asks.json\0.state/tasks/020#feat#confirm.json\0.state/tasks/030#feat#fails.json\0.state/tasks/040#feat#answered.json\0project_overview.json\0"
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:asks",
          "description": "Do 010:feat:asks",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"5hrqew-1","writer":"work","basis":"62eefdfc848e","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["c60fa417b902"],"question":"q-5hrqew-5","error":"Which colour?"}
        },
        {
          "taskId": "020:feat:confirm",
          "description": "Do 020:feat:confirm",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": {
              "steps": {
                "write": {
                  "mode": "coder-monk",
                  "next": "confirm"
                },
                "confirm": {
                  "ask": "Land it?",
                  "outcomes": {
                    "land": "end",
                    "drop": "fail"
                  }
                }
              }
            }
          },
          "progress": {"revision":2,"status":"Blocked","step":"confirm","stage":"question","attempts":1,"started":1,"last_attempt":"5hrqew-2","writer":"write","basis":"bf5cdb784c4e","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["1b039f32318a"],"question":"q-5hrqew-6","error":"Land it?"}
        },
        {
          "taskId": "030:feat:fails",
          "description": "Do 030:feat:fails",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":6,"status":"Blocked","step":"work","stage":"question","attempts":3,"started":3,"last_attempt":"5hrqew-9","writer":"work","basis":"9c14e19074c8","wrote":true,"cost_usd":0.75,"tokens":330,"digests":["a61e6e36e4af","fe78f7337582"],"failures":2,"failure_digest":"134c4c4f46b6","error":"\"Do 030:feat:fails\" is still not done after 3 attempts. What should happen next?","last_failure":{"step":"work","text":"The agent reported Failed: The disk is full."},"rung":"supervisor","override":{"runner":"puppet","tier":"smart","step":"work"},"supervised":1,"question":"q-5hrqew-10"}
        },
        {
          "taskId": "040:feat:answered",
          "description": "Do 040:feat:answered",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"5hrqew-4","writer":"work","basis":"5264274d43bd","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["e8040e15d494"],"question":"q-5hrqew-8","error":"How many seats?"}
        }
      ]
    }
  .state/run/threads/010#feat#asks.jsonl: |
    {"kind":"result","step":"work","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Blocked","text":"Did it.","details":"Which colour?"}
  .state/run/threads/020#feat#confirm.jsonl: |
    {"kind":"result","step":"write","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
  .state/run/threads/030#feat#fails.jsonl: |
    {"kind":"result","step":"work","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Failed","text":"Did it."}
    {"kind":"setback","attempt":1,"text":"The agent reported Failed: The disk is full.","details":"The disk is full."}
    {"kind":"result","step":"work","mode":"coder-monk","attempt":2,"wrote":true,"outcome":"Failed","text":"Did it."}
    {"kind":"setback","attempt":2,"text":"The agent reported Failed: The disk is full.","details":"The disk is full."}
    {"kind":"result","step":">supervise/judge","mode":"supervisor","attempt":3,"wrote":false,"outcome":"person","text":"Did it."}
  .state/run/threads/040#feat#answered.jsonl: |
    {"kind":"result","step":"work","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Blocked","text":"Did it.","details":"How many seats?"}
git:
  refs:
    - 4f0e7928b4386c369f4c0de4367950981bc6639d refs/heads/work
    - ce41319132526994643cc4545f6572ae36a5913d refs/taskbus/010#feat#asks
    - 00906cccde98862763d807da267e0242ab6179e0 refs/taskbus/020#feat#confirm
    - ed0663c5b4470e02ff6d4ceb8fe521f36e477c90 refs/taskbus/030#feat#fails
    - 566fd1e4442c7644b08a8059d9eb298803a42d7a refs/taskbus/040#feat#answered
  stream: |
    blob
    mark :1
    data 23
    run/
    config.local.yaml

    blob
    mark :2
    data 67
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0
      times: 0

    blob
    mark :3
    data 1297
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:asks",
          "description": "Do 010:feat:asks",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        },
        {
          "taskId": "020:feat:confirm",
          "description": "Do 020:feat:confirm",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": {
              "steps": {
                "write": {
                  "mode": "coder-monk",
                  "next": "confirm"
                },
                "confirm": {
                  "ask": "Land it?",
                  "outcomes": {
                    "land": "end",
                    "drop": "fail"
                  }
                }
              }
            }
          }
        },
        {
          "taskId": "030:feat:fails",
          "description": "Do 030:feat:fails",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        },
        {
          "taskId": "040:feat:answered",
          "description": "Do 040:feat:answered",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        }
      ]
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :4
    author Tester <tester@example.com> 1798277290 +0000
    committer Tester <tester@example.com> 1798277290 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 8
    Written

    commit refs/taskbus/020#feat#confirm
    mark :6
    author taskbus <taskbus@localhost> 1798277292 +0000
    committer taskbus <taskbus@localhost> 1798277292 +0000
    data 65
    Work on 020:feat:confirm

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :5 confirm.txt

    blob
    mark :7
    data 6
    Begun

    commit refs/taskbus/010#feat#asks
    mark :8
    author taskbus <taskbus@localhost> 1798277292 +0000
    committer taskbus <taskbus@localhost> 1798277292 +0000
    data 62
    Work on 010:feat:asks

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :7 asks-begun.txt

    commit refs/taskbus/040#feat#answered
    mark :9
    author taskbus <taskbus@localhost> 1798277293 +0000
    committer taskbus <taskbus@localhost> 1798277293 +0000
    data 66
    Work on 040:feat:answered

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :7 answered-begun.txt

    commit refs/taskbus/030#feat#fails
    mark :10
    author taskbus <taskbus@localhost> 1798277293 +0000
    committer taskbus <taskbus@localhost> 1798277293 +0000
    data 63
    Work on 030:feat:fails

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :7 fails-begun.txt

    blob
    mark :11
    data 7450
    {"time":"2026-12-26T09:28:11.447Z","type":"run_started","run":"20261226T092811-5hrqew","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:28:11.639Z","type":"status_changed","taskId":"010:feat:asks","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:28:11.640Z","type":"attempt_started","taskId":"010:feat:asks","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:28:11.644Z","type":"status_changed","taskId":"020:feat:confirm","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:28:11.645Z","type":"attempt_started","taskId":"020:feat:confirm","attempt":1,"step":"write","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:28:11.645Z","type":"status_changed","taskId":"030:feat:fails","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:28:11.645Z","type":"attempt_started","taskId":"030:feat:fails","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:28:11.646Z","type":"status_changed","taskId":"040:feat:answered","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:28:11.647Z","type":"attempt_started","taskId":"040:feat:answered","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:28:12.849Z","type":"spent","taskId":"010:feat:asks","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:28:12.850Z","type":"attempt_ended","taskId":"010:feat:asks","attempt":1,"mode":"coder-monk","status":"Blocked","summary":"Did it."}
    {"time":"2026-12-26T09:28:12.850Z","type":"status_changed","taskId":"010:feat:asks","from":"In Progress","to":"Blocked","reason":"Which colour?","by":"coordinator"}
    {"time":"2026-12-26T09:28:12.850Z","type":"question_asked","taskId":"010:feat:asks","question":{"id":"q-5hrqew-5","taskId":"010:feat:asks","priority":"P1","kind":"blocked","blocked_on":"decision","question":"Which colour?","options":[{"label":"continue","description":"It is dealt with: go on."},{"label":"cancel","description":"Give the task up."}],"free_text":true,"answer":"","details":"Did it.","asked_at":"2026-12-26T09:28:12.828Z"}}
    {"time":"2026-12-26T09:28:13.069Z","type":"spent","taskId":"020:feat:confirm","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:28:13.069Z","type":"attempt_ended","taskId":"020:feat:confirm","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:28:13.071Z","type":"status_changed","taskId":"020:feat:confirm","from":"In Progress","to":"Blocked","reason":"Land it?","by":"coordinator"}
    {"time":"2026-12-26T09:28:13.071Z","type":"question_asked","taskId":"020:feat:confirm","question":{"id":"q-5hrqew-6","taskId":"020:feat:confirm","priority":"P3","kind":"step","question":"Land it?","options":[{"label":"land"},{"label":"drop"}],"free_text":false,"answer":"","details":"Did it.","asked_at":"2026-12-26T09:28:13.055Z"}}
    {"time":"2026-12-26T09:28:13.164Z","type":"spent","taskId":"030:feat:fails","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:28:13.164Z","type":"attempt_ended","taskId":"030:feat:fails","attempt":1,"mode":"coder-monk","status":"Failed","summary":"Did it."}
    {"time":"2026-12-26T09:28:13.164Z","type":"set_back","taskId":"030:feat:fails","reason":"The agent reported Failed: The disk is full.","next":"trying the smart tier"}
    {"time":"2026-12-26T09:28:13.167Z","type":"attempt_started","taskId":"030:feat:fails","attempt":2,"step":"work","mode":"coder-monk","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:28:13.231Z","type":"spent","taskId":"040:feat:answered","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:28:13.231Z","type":"attempt_ended","taskId":"040:feat:answered","attempt":1,"mode":"coder-monk","status":"Blocked","summary":"Did it."}
    {"time":"2026-12-26T09:28:13.231Z","type":"status_changed","taskId":"040:feat:answered","from":"In Progress","to":"Blocked","reason":"How many seats?","by":"coordinator"}
    {"time":"2026-12-26T09:28:13.231Z","type":"question_asked","taskId":"040:feat:answered","question":{"id":"q-5hrqew-8","taskId":"040:feat:answered","priority":"P1","kind":"blocked","blocked_on":"decision","question":"How many seats?","options":[{"label":"continue","description":"It is dealt with: go on."},{"label":"cancel","description":"Give the task up."}],"free_text":true,"answer":"","details":"Did it.","asked_at":"2026-12-26T09:28:13.224Z"}}
    {"time":"2026-12-26T09:28:13.863Z","type":"spent","taskId":"030:feat:fails","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:28:13.864Z","type":"attempt_ended","taskId":"030:feat:fails","attempt":2,"mode":"coder-monk","status":"Failed","summary":"Did it."}
    {"time":"2026-12-26T09:28:13.864Z","type":"set_back","taskId":"030:feat:fails","reason":"The agent reported Failed: The disk is full.","next":"asking the supervisor"}
    {"time":"2026-12-26T09:28:13.864Z","type":"attempt_started","taskId":"030:feat:fails","attempt":3,"step":"judge","mode":"supervisor","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:28:14.263Z","type":"spent","taskId":"030:feat:fails","mode":"supervisor","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:28:14.264Z","type":"attempt_ended","taskId":"030:feat:fails","attempt":3,"mode":"supervisor","status":"Done","outcome":"person","summary":"Did it."}
    {"time":"2026-12-26T09:28:14.264Z","type":"status_changed","taskId":"030:feat:fails","from":"In Progress","to":"Blocked","reason":"\"Do 030:feat:fails\" is still not done after 3 attempts. What should happen next?","by":"coordinator"}
    {"time":"2026-12-26T09:28:14.264Z","type":"question_asked","taskId":"030:feat:fails","question":{"id":"q-5hrqew-10","taskId":"030:feat:fails","priority":"P1","kind":"stuck","question":"\"Do 030:feat:fails\" is still not done after 3 attempts. What should happen next?","options":[{"label":"retry","description":"Try again. Or say in your own words what to do differently."},{"label":"cancel","description":"Give the task up."}],"free_text":true,"answer":"","details":"Did it.\n\nThe last failure: The agent reported Failed: The disk is full.","asked_at":"2026-12-26T09:28:14.251Z"}}
    {"time":"2026-12-26T09:28:14.292Z","type":"run_ended","summary":{"exit_code":3,"seconds":2.9,"counts":{"Pending":0,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":4,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":1.5,"unknown_cost":false,"tokens":660,"by_task":{},"by_mode":{"coder-monk":{"cost_usd":1.25,"unknown_cost":false,"tokens":550},"supervisor":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":1.5,"unknown_cost":false,"tokens":660}}}}}

    blob
    mark :12
    data 582
    {
      "id": "q-5hrqew-10",
      "taskId": "030:feat:fails",
      "priority": "P1",
      "kind": "stuck",
      "question": "\"Do 030:feat:fails\" is still not done after 3 attempts. What should happen next?",
      "options": [
        {
          "label": "retry",
          "description": "Try again. Or say in your own words what to do differently."
        },
        {
          "label": "cancel",
          "description": "Give the task up."
        }
      ],
      "free_text": true,
      "answer": "",
      "details": "Did it.\n\nThe last failure: The agent reported Failed: The disk is full.",
      "asked_at": "2026-12-26T09:28:14.251Z"
    }

    blob
    mark :13
    data 443
    {
      "id": "q-5hrqew-5",
      "taskId": "010:feat:asks",
      "priority": "P1",
      "kind": "blocked",
      "blocked_on": "decision",
      "question": "Which colour?",
      "options": [
        {
          "label": "continue",
          "description": "It is dealt with: go on."
        },
        {
          "label": "cancel",
          "description": "Give the task up."
        }
      ],
      "free_text": true,
      "answer": "",
      "details": "Did it.",
      "asked_at": "2026-12-26T09:28:12.828Z"
    }

    blob
    mark :14
    data 314
    {
      "id": "q-5hrqew-6",
      "taskId": "020:feat:confirm",
      "priority": "P3",
      "kind": "step",
      "question": "Land it?",
      "options": [
        {
          "label": "land"
        },
        {
          "label": "drop"
        }
      ],
      "free_text": false,
      "answer": "",
      "details": "Did it.",
      "asked_at": "2026-12-26T09:28:13.055Z"
    }

    blob
    mark :15
    data 449
    {
      "id": "q-5hrqew-8",
      "taskId": "040:feat:answered",
      "priority": "P1",
      "kind": "blocked",
      "blocked_on": "decision",
      "question": "How many seats?",
      "options": [
        {
          "label": "continue",
          "description": "It is dealt with: go on."
        },
        {
          "label": "cancel",
          "description": "Give the task up."
        }
      ],
      "free_text": true,
      "answer": "",
      "details": "Did it.",
      "asked_at": "2026-12-26T09:28:13.224Z"
    }

    blob
    mark :16
    data 206
    {"taskId":"010:feat:asks","status":"Blocked","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"blocked_on":{"kind":"decision","detail":"Which colour?"}}
    blob
    mark :17
    data 148
    {"taskId":"020:feat:confirm","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}
    blob
    mark :18
    data 165
    {"taskId":"030:feat:fails","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"person"}
    blob
    mark :19
    data 212
    {"taskId":"040:feat:answered","status":"Blocked","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"blocked_on":{"kind":"decision","detail":"How many seats?"}}
    blob
    mark :20
    data 2780
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:asks",
          "description": "Do 010:feat:asks",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"5hrqew-1","writer":"work","basis":"62eefdfc848e","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["c60fa417b902"],"question":"q-5hrqew-5","error":"Which colour?"}
        },
        {
          "taskId": "020:feat:confirm",
          "description": "Do 020:feat:confirm",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": {
              "steps": {
                "write": {
                  "mode": "coder-monk",
                  "next": "confirm"
                },
                "confirm": {
                  "ask": "Land it?",
                  "outcomes": {
                    "land": "end",
                    "drop": "fail"
                  }
                }
              }
            }
          },
          "progress": {"revision":2,"status":"Blocked","step":"confirm","stage":"question","attempts":1,"started":1,"last_attempt":"5hrqew-2","writer":"write","basis":"bf5cdb784c4e","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["1b039f32318a"],"question":"q-5hrqew-6","error":"Land it?"}
        },
        {
          "taskId": "030:feat:fails",
          "description": "Do 030:feat:fails",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":6,"status":"Blocked","step":"work","stage":"question","attempts":3,"started":3,"last_attempt":"5hrqew-9","writer":"work","basis":"9c14e19074c8","wrote":true,"cost_usd":0.75,"tokens":330,"digests":["a61e6e36e4af","fe78f7337582"],"failures":2,"failure_digest":"134c4c4f46b6","error":"\"Do 030:feat:fails\" is still not done after 3 attempts. What should happen next?","last_failure":{"step":"work","text":"The agent reported Failed: The disk is full."},"rung":"supervisor","override":{"runner":"puppet","tier":"smart","step":"work"},"supervised":1,"question":"q-5hrqew-10"}
        },
        {
          "taskId": "040:feat:answered",
          "description": "Do 040:feat:answered",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":2,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"5hrqew-4","writer":"work","basis":"5264274d43bd","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["e8040e15d494"],"question":"q-5hrqew-8","error":"How many seats?"}
        }
      ]
    }

    commit refs/heads/work
    mark :21
    author Tester <tester@example.com> 1798277294 +0000
    committer Tester <tester@example.com> 1798277294 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :4
    M 100644 :11 .state/journal/20261226T092811-5hrqew.jsonl
    M 100644 :12 .state/questions/q-5hrqew-10.json
    M 100644 :13 .state/questions/q-5hrqew-5.json
    M 100644 :14 .state/questions/q-5hrqew-6.json
    M 100644 :15 .state/questions/q-5hrqew-8.json
    M 100644 :16 .state/tasks/010#feat#asks.json
    M 100644 :17 .state/tasks/020#feat#confirm.json
    M 100644 :18 .state/tasks/030#feat#fails.json
    M 100644 :19 .state/tasks/040#feat#answered.json
    M 100644 :20 project_overview.json

    reset worktrees/taskbus-4/HEAD
    from :4

    reset worktrees/taskbus-3/HEAD
    from :4

    reset worktrees/taskbus-2/HEAD
    from :4
