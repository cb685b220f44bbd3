# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:unapproved: Blocked
    020:feat:hindered: Implemented
  spend:
    cost_usd: 0.5
    tokens: 220
  questions:
    q-itydhc-5:
      - approve
      - reject
files:
  .state/run/.gitignore: |
    *
  .state/run/attempts/itydhc-1/attempt.json: '{"order":{"id":"itydhc-1","number":1,"taskId":"010:feat:unapproved","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-da9ee0a82ef5/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-da9ee0a82ef5/taskbus-1/.state/tasks/010#feat#unapproved.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092942-itydhc"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":4070,"started":"00000000:169568"}}'
  .state/run/attempts/itydhc-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"91653ea9d48ff359983d907f75c579fb4bf8124e"}}'
  .state/run/attempts/itydhc-1/exit-code: |
    0
  .state/run/attempts/itydhc-1/result.json: '{"taskId":"010:feat:unapproved","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/itydhc-1/stderr: ""
  .state/run/attempts/itydhc-1/stdout: ""
  .state/run/attempts/itydhc-2/attempt.json: '{"order":{"id":"itydhc-2","number":1,"taskId":"020:feat:hindered","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-da9ee0a82ef5/taskbus-2","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-da9ee0a82ef5/taskbus-2/.state/tasks/020#feat#hindered.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T092942-itydhc"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":4079,"started":"00000000:169574"}}'
  .state/run/attempts/itydhc-2/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"57b9422d6f7c327e86dee6533bb49cfdbb4edf87"}}'
  .state/run/attempts/itydhc-2/exit-code: |
    0
  .state/run/attempts/itydhc-2/result.json: '{"taskId":"020:feat:hindered","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/itydhc-2/stderr: ""
  .state/run/attempts/itydhc-2/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"db8e0e8c0c3d","text":"{\"description\":\"Do 010:feat:unapproved\",\"details\":{}}"}
    {"digest":"707144aa910a","text":"{\"description\":\"Do 020:feat:hindered\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T092946-wc8ox1.jsonl\0.state/questions/q-itydhc-6.json\0project_overview.json\0"
  .state/run/passed-checks/111e88bedf69dc1187c76add13178ca08f56a61213d31b9547ad32cb16093a23: ""
  .state/run/passed-checks/5c29c1635e4b13f1dda9f9e0157da8bb9a61c2f96f9a1f5965f84c5fca5c5f14: ""
  .state/run/passed-checks/f7164dea4fee6a18bbeeb573ac91a19344b0312d4735e6653165f1c0d82b7a06: ""
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:unapproved",
          "description": "Do 010:feat:unapproved",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":3,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"itydhc-1","writer":"work","basis":"db8e0e8c0c3d","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["7a47e01827fa"],"landing":"itydhc-3","question":"q-itydhc-5","error":"\"Do 010:feat:unapproved\" has passed its checks. Land it?"}
        },
        {
          "taskId": "020:feat:hindered",
          "description": "Do 020:feat:hindered",
          "status": "Implemented",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":7,"status":"Implemented","step":"work","stage":"held","attempts":1,"started":1,"last_attempt":"itydhc-2","writer":"work","basis":"707144aa910a","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["d0c80acaece7"],"landing":"wc8ox1-1","approved":true,"error":"You have uncommitted changes to hindered.txt. Commit them, or stash them alone (git stash -a -- <files>), and it lands."}
        }
      ]
    }
  .state/run/threads/010#feat#unapproved.jsonl: |
    {"kind":"result","step":"work","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
  .state/run/threads/020#feat#hindered.jsonl: |
    {"kind":"result","step":"work","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
    {"kind":"answer","text":"approve","questions":["\"Do 020:feat:hindered\" has passed its checks. Land it?"]}
  hindered.txt: |
    Mine
git:
  refs:
    - 94bcbdf922af6ea5a8f263f71316a2f6b0e586ef refs/heads/work
    - e8d12d62bcec4a70363fecfcf6ace5f3b4f853d0 refs/taskbus/010#feat#unapproved
    - 8de40a4dee2a6c0652e9fbb489bd6817bb3fbd2a refs/taskbus/020#feat#hindered
  stream: |
    blob
    mark :1
    data 23
    run/
    config.local.yaml

    blob
    mark :2
    data 104
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0
    checks:
      test: git --version
    autonomy: suggest

    blob
    mark :3
    data 521
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:unapproved",
          "description": "Do 010:feat:unapproved",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          }
        },
        {
          "taskId": "020:feat:hindered",
          "description": "Do 020:feat:hindered",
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
    author Tester <tester@example.com> 1798277382 +0000
    committer Tester <tester@example.com> 1798277382 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 8
    Written

    commit refs/taskbus/010#feat#unapproved
    mark :6
    author taskbus <taskbus@localhost> 1798277384 +0000
    committer taskbus <taskbus@localhost> 1798277384 +0000
    data 68
    Work on 010:feat:unapproved

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :5 unapproved.txt

    commit refs/taskbus/020#feat#hindered
    mark :7
    author taskbus <taskbus@localhost> 1798277385 +0000
    committer taskbus <taskbus@localhost> 1798277385 +0000
    data 66
    Work on 020:feat:hindered

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :5 hindered.txt

    blob
    mark :8
    data 3845
    {"time":"2026-12-26T09:29:42.945Z","type":"run_started","run":"20261226T092942-itydhc","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:29:43.375Z","type":"status_changed","taskId":"010:feat:unapproved","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:29:43.376Z","type":"attempt_started","taskId":"010:feat:unapproved","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:29:43.376Z","type":"status_changed","taskId":"020:feat:hindered","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:29:43.376Z","type":"attempt_started","taskId":"020:feat:hindered","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:29:44.307Z","type":"spent","taskId":"010:feat:unapproved","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:29:44.308Z","type":"attempt_ended","taskId":"010:feat:unapproved","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:29:44.308Z","type":"status_changed","taskId":"010:feat:unapproved","from":"In Progress","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:29:44.615Z","type":"spent","taskId":"020:feat:hindered","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:29:44.616Z","type":"attempt_ended","taskId":"020:feat:hindered","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:29:44.616Z","type":"status_changed","taskId":"020:feat:hindered","from":"In Progress","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:29:44.926Z","type":"status_changed","taskId":"010:feat:unapproved","from":"Implemented","to":"Blocked","reason":"\"Do 010:feat:unapproved\" has passed its checks. Land it?","by":"coordinator"}
    {"time":"2026-12-26T09:29:44.926Z","type":"question_asked","taskId":"010:feat:unapproved","question":{"id":"q-itydhc-5","taskId":"010:feat:unapproved","priority":"P3","kind":"change","question":"\"Do 010:feat:unapproved\" has passed its checks. Land it?","options":[{"label":"approve","description":"Land the change."},{"label":"reject","description":"Cancel the task. Or say in your own words what to change."}],"free_text":true,"answer":"","details":"unapproved.txt | 1 +\n1 file changed, 1 insertion(+)","asked_at":"2026-12-26T09:29:44.905Z"}}
    {"time":"2026-12-26T09:29:45.235Z","type":"status_changed","taskId":"020:feat:hindered","from":"Implemented","to":"Blocked","reason":"\"Do 020:feat:hindered\" has passed its checks. Land it?","by":"coordinator"}
    {"time":"2026-12-26T09:29:45.235Z","type":"question_asked","taskId":"020:feat:hindered","question":{"id":"q-itydhc-6","taskId":"020:feat:hindered","priority":"P3","kind":"change","question":"\"Do 020:feat:hindered\" has passed its checks. Land it?","options":[{"label":"approve","description":"Land the change."},{"label":"reject","description":"Cancel the task. Or say in your own words what to change."}],"free_text":true,"answer":"","details":"hindered.txt | 1 +\n1 file changed, 1 insertion(+)","asked_at":"2026-12-26T09:29:45.209Z"}}
    {"time":"2026-12-26T09:29:45.285Z","type":"run_ended","summary":{"exit_code":3,"seconds":2.3,"counts":{"Pending":0,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":2,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":0.5,"unknown_cost":false,"tokens":220,"by_task":{},"by_mode":{"coder-monk":{"cost_usd":0.5,"unknown_cost":false,"tokens":220}},"by_model":{"scripted":{"cost_usd":0.5,"unknown_cost":false,"tokens":220}}}}}

    blob
    mark :9
    data 541
    {
      "id": "q-itydhc-5",
      "taskId": "010:feat:unapproved",
      "priority": "P3",
      "kind": "change",
      "question": "\"Do 010:feat:unapproved\" has passed its checks. Land it?",
      "options": [
        {
          "label": "approve",
          "description": "Land the change."
        },
        {
          "label": "reject",
          "description": "Cancel the task. Or say in your own words what to change."
        }
      ],
      "free_text": true,
      "answer": "",
      "details": "unapproved.txt | 1 +\n1 file changed, 1 insertion(+)",
      "asked_at": "2026-12-26T09:29:44.905Z"
    }

    blob
    mark :10
    data 535
    {
      "id": "q-itydhc-6",
      "taskId": "020:feat:hindered",
      "priority": "P3",
      "kind": "change",
      "question": "\"Do 020:feat:hindered\" has passed its checks. Land it?",
      "options": [
        {
          "label": "approve",
          "description": "Land the change."
        },
        {
          "label": "reject",
          "description": "Cancel the task. Or say in your own words what to change."
        }
      ],
      "free_text": true,
      "answer": "",
      "details": "hindered.txt | 1 +\n1 file changed, 1 insertion(+)",
      "asked_at": "2026-12-26T09:29:45.209Z"
    }

    blob
    mark :11
    data 151
    {"taskId":"010:feat:unapproved","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}
    blob
    mark :12
    data 149
    {"taskId":"020:feat:hindered","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}
    blob
    mark :13
    data 1237
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:unapproved",
          "description": "Do 010:feat:unapproved",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":3,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"itydhc-1","writer":"work","basis":"db8e0e8c0c3d","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["7a47e01827fa"],"landing":"itydhc-3","question":"q-itydhc-5","error":"\"Do 010:feat:unapproved\" has passed its checks. Land it?"}
        },
        {
          "taskId": "020:feat:hindered",
          "description": "Do 020:feat:hindered",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":3,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"itydhc-2","writer":"work","basis":"707144aa910a","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["d0c80acaece7"],"landing":"itydhc-4","question":"q-itydhc-6","error":"\"Do 020:feat:hindered\" has passed its checks. Land it?"}
        }
      ]
    }

    commit refs/heads/work
    mark :14
    author Tester <tester@example.com> 1798277385 +0000
    committer Tester <tester@example.com> 1798277385 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :4
    M 100644 :8 .state/journal/20261226T092942-itydhc.jsonl
    M 100644 :9 .state/questions/q-itydhc-5.json
    M 100644 :10 .state/questions/q-itydhc-6.json
    M 100644 :11 .state/tasks/010#feat#unapproved.json
    M 100644 :12 .state/tasks/020#feat#hindered.json
    M 100644 :13 project_overview.json

    blob
    mark :15
    data 858
    {"time":"2026-12-26T09:29:46.750Z","type":"question_answered","taskId":"020:feat:hindered","questionId":"q-itydhc-6","answer":"approve","by":"person"}
    {"time":"2026-12-26T09:29:46.751Z","type":"status_changed","taskId":"020:feat:hindered","from":"Blocked","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:29:47.097Z","type":"notice","taskId":"020:feat:hindered","text":"You have uncommitted changes to hindered.txt. Commit them, or stash them alone (git stash -a -- <files>), and it lands."}
    {"time":"2026-12-26T09:29:47.130Z","type":"run_ended","summary":{"exit_code":3,"seconds":0.5,"counts":{"Pending":0,"In Progress":0,"Implemented":1,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":0,"unknown_cost":false,"tokens":0,"by_task":{},"by_mode":{},"by_model":{}}}}

    blob
    mark :16
    data 592
    {
      "id": "q-itydhc-6",
      "taskId": "020:feat:hindered",
      "priority": "P3",
      "kind": "change",
      "question": "\"Do 020:feat:hindered\" has passed its checks. Land it?",
      "options": [
        {
          "label": "approve",
          "description": "Land the change."
        },
        {
          "label": "reject",
          "description": "Cancel the task. Or say in your own words what to change."
        }
      ],
      "free_text": true,
      "answer": "approve",
      "details": "hindered.txt | 1 +\n1 file changed, 1 insertion(+)",
      "asked_at": "2026-12-26T09:29:45.209Z",
      "closed": "2026-12-26T09:29:46.741Z: answered"
    }

    blob
    mark :17
    data 1296
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:unapproved",
          "description": "Do 010:feat:unapproved",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":3,"status":"Blocked","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"itydhc-1","writer":"work","basis":"db8e0e8c0c3d","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["7a47e01827fa"],"landing":"itydhc-3","question":"q-itydhc-5","error":"\"Do 010:feat:unapproved\" has passed its checks. Land it?"}
        },
        {
          "taskId": "020:feat:hindered",
          "description": "Do 020:feat:hindered",
          "status": "Implemented",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":7,"status":"Implemented","step":"work","stage":"held","attempts":1,"started":1,"last_attempt":"itydhc-2","writer":"work","basis":"707144aa910a","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["d0c80acaece7"],"landing":"wc8ox1-1","approved":true,"error":"You have uncommitted changes to hindered.txt. Commit them, or stash them alone (git stash -a -- <files>), and it lands."}
        }
      ]
    }

    commit refs/heads/work
    mark :18
    author Tester <tester@example.com> 1798277388 +0000
    committer Tester <tester@example.com> 1798277388 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :14
    M 100644 :15 .state/journal/20261226T092946-wc8ox1.jsonl
    M 100644 :16 .state/questions/q-itydhc-6.json
    M 100644 :17 project_overview.json

    reset worktrees/taskbus-2/HEAD
    from :4
