# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:reviewed: Pending
  spend:
    cost_usd: 1.25
    tokens: 550
  questions: {}
files:
  .state/run/.gitignore: |
    *
  .state/run/attempts/7dqzsz-1/attempt.json: "{\"order\":{\"id\":\"7dqzsz-1\",\"number\":1,\"taskId\":\"010:feat:reviewed\",\"step\":\"brief\",\"outcomes\":[],\"needsOutcome\":false,\"maySplit\":false,\"work\":{\"kind\":\"mode\",\"mode\":\"solution-architect\",\"tier\":\"smart\",\"runner\":\"puppet\",\"edit\":[],\"prompt\":\"Write the coder's brief as your `summary`: the approach and why, the files to change, the interfaces, the\\ncode to take as an example, and the edge cases. Keep it to a page. Plan no subtasks; one coder does all of it.\\n\",\"artifact\":\".state/design/{task}-brief.md\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1\",\"inPlace\":false,\"artifact\":\".state/design/010#feat#reviewed-brief.md\",\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1/.state/tasks/010#feat#reviewed.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093020-7dqzsz\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[\".state/design/010#feat#reviewed-brief.md\"],\"mustNotModify\":[],\"dropStrays\":false},\"process\":{\"pid\":5624,\"started\":\"00000000:173325\"}}"
  .state/run/attempts/7dqzsz-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"99dca86cbccdab7d29b7294d5d6a6f62caf8d96a"}}'
  .state/run/attempts/7dqzsz-1/exit-code: |
    0
  .state/run/attempts/7dqzsz-1/result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"Use a queue.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/7dqzsz-1/stderr: ""
  .state/run/attempts/7dqzsz-1/stdout: ""
  .state/run/attempts/7dqzsz-2/attempt.json: "{\"order\":{\"id\":\"7dqzsz-2\",\"number\":2,\"taskId\":\"010:feat:reviewed\",\"step\":\"read\",\"outcomes\":[\"ready\",\"questions\"],\"needsOutcome\":true,\"maySplit\":false,\"work\":{\"kind\":\"mode\",\"mode\":\"coder-monk\",\"tier\":\"standard\",\"runner\":\"puppet\",\"edit\":[],\"prompt\":\"Write nothing yet. Read the architect's brief (its full text is in .state/design/) and the code it names.\\n- `ready`: you could start now.\\n- `questions`: the brief leaves open something that would change what you write. Put all of it in\\n  `questions`, because the architect answers only once.\\n\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1\",\"inPlace\":false,\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1/.state/tasks/010#feat#reviewed.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093020-7dqzsz\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[],\"mustNotModify\":[],\"dropStrays\":true},\"process\":{\"pid\":5662,\"started\":\"00000000:173392\"}}"
  .state/run/attempts/7dqzsz-2/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"99dca86cbccdab7d29b7294d5d6a6f62caf8d96a"}}'
  .state/run/attempts/7dqzsz-2/exit-code: |
    0
  .state/run/attempts/7dqzsz-2/previous-result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"Use a queue.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/7dqzsz-2/result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"ready"}'
  .state/run/attempts/7dqzsz-2/stderr: ""
  .state/run/attempts/7dqzsz-2/stdout: ""
  .state/run/attempts/7dqzsz-3/attempt.json: "{\"order\":{\"id\":\"7dqzsz-3\",\"number\":3,\"taskId\":\"010:feat:reviewed\",\"step\":\"round/write\",\"outcomes\":[\"done\",\"question\"],\"needsOutcome\":false,\"maySplit\":false,\"work\":{\"kind\":\"mode\",\"mode\":\"coder-monk\",\"tier\":\"standard\",\"runner\":\"puppet\",\"edit\":[\"**\"],\"prompt\":\"Follow the architect's brief (its full text is in .state/design/). After a review, deal with each finding:\\nmend it, or say in your `summary` why the code is right as it is.\\n- `done`: the change is ready for review.\\n- `question`: you need the reviewer's answer before you can go on. Put it in `questions`. You may ask twice\\n  in a round; after that the work is reviewed as it stands.\\n\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1\",\"inPlace\":false,\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1/.state/tasks/010#feat#reviewed.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093020-7dqzsz\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[\"**\"],\"mustNotModify\":[],\"dropStrays\":false},\"process\":{\"pid\":5693,\"started\":\"00000000:173428\"}}"
  .state/run/attempts/7dqzsz-3/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"c3ea7cc35e7d1441a38eb97d710d734a74f4d7ee"}}'
  .state/run/attempts/7dqzsz-3/exit-code: |
    0
  .state/run/attempts/7dqzsz-3/previous-result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"ready"}'
  .state/run/attempts/7dqzsz-3/result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"done"}'
  .state/run/attempts/7dqzsz-3/stderr: ""
  .state/run/attempts/7dqzsz-3/stdout: ""
  .state/run/attempts/7dqzsz-4/attempt.json: "{\"order\":{\"id\":\"7dqzsz-4\",\"number\":4,\"taskId\":\"010:feat:reviewed\",\"step\":\"round/review\",\"outcomes\":[\"approved\",\"question\",\"changes\",\"critical\"],\"needsOutcome\":true,\"maySplit\":false,\"work\":{\"kind\":\"mode\",\"mode\":\"code-critic\",\"tier\":\"smart\",\"runner\":\"puppet\",\"edit\":[],\"prompt\":\"Review the change against the task and the architect's brief.\\n- `approved`: it can land as it is. Minor findings are recorded and do not stand in the way.\\n- `question`: your verdict depends on something that only the coder knows. Put it in `questions`. You may\\n  ask twice in a round; a third question counts as `changes`.\\n- `changes`: it has a major finding.\\n- `critical`: it has a critical finding.\\n\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1\",\"inPlace\":false,\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1/.state/tasks/010#feat#reviewed.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093020-7dqzsz\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[],\"mustNotModify\":[],\"dropStrays\":false},\"process\":{\"pid\":5730,\"started\":\"00000000:173467\"}}"
  .state/run/attempts/7dqzsz-4/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"c3ea7cc35e7d1441a38eb97d710d734a74f4d7ee"}}'
  .state/run/attempts/7dqzsz-4/exit-code: |
    0
  .state/run/attempts/7dqzsz-4/previous-result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"done"}'
  .state/run/attempts/7dqzsz-4/result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"The queue has no bound.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"changes","findings":[{"severity":"major","detail":"The queue has no bound."}]}'
  .state/run/attempts/7dqzsz-4/stderr: ""
  .state/run/attempts/7dqzsz-4/stdout: ""
  .state/run/attempts/7dqzsz-5/attempt.json: "{\"order\":{\"id\":\"7dqzsz-5\",\"number\":5,\"taskId\":\"010:feat:reviewed\",\"step\":\"round/write\",\"outcomes\":[\"done\",\"question\"],\"needsOutcome\":false,\"maySplit\":false,\"work\":{\"kind\":\"mode\",\"mode\":\"coder-monk\",\"tier\":\"standard\",\"runner\":\"puppet\",\"edit\":[\"**\"],\"prompt\":\"Follow the architect's brief (its full text is in .state/design/). After a review, deal with each finding:\\nmend it, or say in your `summary` why the code is right as it is.\\n- `done`: the change is ready for review.\\n- `question`: you need the reviewer's answer before you can go on. Put it in `questions`. You may ask twice\\n  in a round; after that the work is reviewed as it stands.\\n\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1\",\"inPlace\":false,\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1/.state/tasks/010#feat#reviewed.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093020-7dqzsz\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[\"**\"],\"mustNotModify\":[],\"dropStrays\":false},\"process\":{\"pid\":5752,\"started\":\"00000000:173498\"}}"
  .state/run/attempts/7dqzsz-5/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"5d6c6bfecf60aa3011f8ef4b441c6646045f7212"}}'
  .state/run/attempts/7dqzsz-5/exit-code: |
    0
  .state/run/attempts/7dqzsz-5/previous-result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"The queue has no bound.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"changes","findings":[{"severity":"major","detail":"The queue has no bound."}]}'
  .state/run/attempts/7dqzsz-5/result.json: '{"taskId":"010:feat:reviewed","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"done"}'
  .state/run/attempts/7dqzsz-5/stderr: ""
  .state/run/attempts/7dqzsz-5/stdout: ""
  .state/run/attempts/7dqzsz-6/attempt.json: "{\"order\":{\"id\":\"7dqzsz-6\",\"number\":6,\"taskId\":\"010:feat:reviewed\",\"step\":\"round/review\",\"outcomes\":[\"approved\",\"question\",\"changes\",\"critical\"],\"needsOutcome\":true,\"maySplit\":false,\"work\":{\"kind\":\"mode\",\"mode\":\"code-critic\",\"tier\":\"smart\",\"runner\":\"puppet\",\"edit\":[],\"prompt\":\"Review the change against the task and the architect's brief.\\n- `approved`: it can land as it is. Minor findings are recorded and do not stand in the way.\\n- `question`: your verdict depends on something that only the coder knows. Put it in `questions`. You may\\n  ask twice in a round; a third question counts as `changes`.\\n- `changes`: it has a major finding.\\n- `critical`: it has a critical finding.\\n\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1\",\"inPlace\":false,\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-5d79a44d77db/taskbus-1/.state/tasks/010#feat#reviewed.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093020-7dqzsz\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[],\"mustNotModify\":[],\"dropStrays\":false},\"process\":{\"pid\":5794,\"started\":\"00000000:173575\"}}"
  .state/run/attempts/7dqzsz-6/ending.json: '{"outcome":{"calls":[],"cause":"stopped"},"change":{"input":"5d6c6bfecf60aa3011f8ef4b441c6646045f7212"}}'
  .state/run/attempts/7dqzsz-6/stderr: ""
  .state/run/attempts/7dqzsz-6/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"ba61dc565e32","text":"{\"description\":\"Do 010:feat:reviewed\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T093020-7dqzsz.jsonl\0.state/tasks/010#feat#reviewed.json\0project_overview.json\0"
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:reviewed",
          "description": "Do 010:feat:reviewed",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "review"
          },
          "progress": {"revision":12,"status":"Pending","step":"round/review","stage":"due","attempts":6,"started":6,"last_attempt":"7dqzsz-6","writer":"round/write","basis":"ba61dc565e32","cost_usd":1.25,"tokens":550,"digests":["a74f5c7418da","48ff826e641d","afc9d1611490","a9e935bc6008"],"visits":{"round":2},"wrote":true,"findings":[{"severity":"major","detail":"The queue has no bound.","step":"round/review (code-critic)"}],"interrupted":true}
        }
      ]
    }
  .state/run/threads/010#feat#reviewed.jsonl: |
    {"kind":"result","step":"brief","mode":"solution-architect","attempt":1,"wrote":false,"outcome":"Done","text":"Use a queue.","outputs":[".state/design/010#feat#reviewed-brief.md"]}
    {"kind":"result","step":"read","mode":"coder-monk","attempt":2,"wrote":false,"outcome":"ready","text":"Did it."}
    {"kind":"result","step":"round/write","mode":"coder-monk","attempt":3,"wrote":true,"outcome":"done","text":"Did it."}
    {"kind":"result","step":"round/review","mode":"code-critic","attempt":4,"wrote":false,"outcome":"changes","text":"The queue has no bound.","findings":[{"severity":"major","detail":"The queue has no bound."}]}
    {"kind":"result","step":"round/write","mode":"coder-monk","attempt":5,"wrote":true,"outcome":"done","text":"Did it."}
    {"kind":"note","text":"Attempt 6 was interrupted, and its partial work is kept. It was stopped."}
git:
  refs:
    - c941a79931f85e0a1c11edf07271c2853024cebd refs/heads/work
    - cfd67185f31c01ff127520ed8ee9efe0bb11b52b refs/taskbus/010#feat#reviewed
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
    data 318
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:reviewed",
          "description": "Do 010:feat:reviewed",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "review"
          }
        }
      ]
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :4
    author Tester <tester@example.com> 1798277419 +0000
    committer Tester <tester@example.com> 1798277419 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 13
    Use a queue.

    blob
    mark :6
    data 8
    Written

    commit refs/taskbus/010#feat#reviewed
    mark :7
    author taskbus <taskbus@localhost> 1798277423 +0000
    committer taskbus <taskbus@localhost> 1798277423 +0000
    data 66
    Work on 010:feat:reviewed

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :5 .state/design/010#feat#reviewed-brief.md
    M 100644 :6 round-1.txt
    M 100644 :6 round-2.txt

    blob
    mark :8
    data 4376
    {"time":"2026-12-26T09:30:20.775Z","type":"run_started","run":"20261226T093020-7dqzsz","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:30:20.937Z","type":"status_changed","taskId":"010:feat:reviewed","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:30:20.937Z","type":"attempt_started","taskId":"010:feat:reviewed","attempt":1,"step":"brief","mode":"solution-architect","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:30:21.676Z","type":"spent","taskId":"010:feat:reviewed","mode":"solution-architect","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:21.676Z","type":"attempt_ended","taskId":"010:feat:reviewed","attempt":1,"mode":"solution-architect","status":"Done","summary":"Use a queue."}
    {"time":"2026-12-26T09:30:21.677Z","type":"attempt_started","taskId":"010:feat:reviewed","attempt":2,"step":"read","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:30:22.027Z","type":"spent","taskId":"010:feat:reviewed","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:22.027Z","type":"attempt_ended","taskId":"010:feat:reviewed","attempt":2,"mode":"coder-monk","status":"Done","outcome":"ready","summary":"Did it."}
    {"time":"2026-12-26T09:30:22.028Z","type":"attempt_started","taskId":"010:feat:reviewed","attempt":3,"step":"round/write","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:30:22.415Z","type":"spent","taskId":"010:feat:reviewed","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:22.415Z","type":"attempt_ended","taskId":"010:feat:reviewed","attempt":3,"mode":"coder-monk","status":"Done","outcome":"done","summary":"Did it."}
    {"time":"2026-12-26T09:30:22.416Z","type":"attempt_started","taskId":"010:feat:reviewed","attempt":4,"step":"round/review","mode":"code-critic","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:30:22.735Z","type":"spent","taskId":"010:feat:reviewed","mode":"code-critic","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:22.736Z","type":"attempt_ended","taskId":"010:feat:reviewed","attempt":4,"mode":"code-critic","status":"Done","outcome":"changes","summary":"The queue has no bound."}
    {"time":"2026-12-26T09:30:22.736Z","type":"attempt_started","taskId":"010:feat:reviewed","attempt":5,"step":"round/write","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:30:23.471Z","type":"spent","taskId":"010:feat:reviewed","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:30:23.472Z","type":"attempt_ended","taskId":"010:feat:reviewed","attempt":5,"mode":"coder-monk","status":"Done","outcome":"done","summary":"Did it."}
    {"time":"2026-12-26T09:30:23.472Z","type":"attempt_started","taskId":"010:feat:reviewed","attempt":6,"step":"round/review","mode":"code-critic","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:30:23.815Z","type":"attempt_ended","taskId":"010:feat:reviewed","attempt":6,"mode":"code-critic"}
    {"time":"2026-12-26T09:30:23.815Z","type":"status_changed","taskId":"010:feat:reviewed","from":"In Progress","to":"Pending","reason":"It was stopped.","by":"coordinator"}
    {"time":"2026-12-26T09:30:23.833Z","type":"run_ended","summary":{"exit_code":3,"seconds":3.1,"counts":{"Pending":1,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"stopped":"Stopped. Partial work is kept, and `taskbus run` goes on from it.","spend":{"cost_usd":1.25,"unknown_cost":false,"tokens":550,"by_task":{},"by_mode":{"solution-architect":{"cost_usd":0.25,"unknown_cost":false,"tokens":110},"coder-monk":{"cost_usd":0.75,"unknown_cost":false,"tokens":330},"code-critic":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":1.25,"unknown_cost":false,"tokens":550}}}}}

    blob
    mark :9
    data 166
    {"taskId":"010:feat:reviewed","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"done"}
    blob
    mark :10
    data 764
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:reviewed",
          "description": "Do 010:feat:reviewed",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "review"
          },
          "progress": {"revision":12,"status":"Pending","step":"round/review","stage":"due","attempts":6,"started":6,"last_attempt":"7dqzsz-6","writer":"round/write","basis":"ba61dc565e32","cost_usd":1.25,"tokens":550,"digests":["a74f5c7418da","48ff826e641d","afc9d1611490","a9e935bc6008"],"visits":{"round":2},"wrote":true,"findings":[{"severity":"major","detail":"The queue has no bound.","step":"round/review (code-critic)"}],"interrupted":true}
        }
      ]
    }

    commit refs/heads/work
    mark :11
    author Tester <tester@example.com> 1798277423 +0000
    committer Tester <tester@example.com> 1798277423 +0000
    data 71
    chore: update taskbus state

    The plan, results and journal at a pause.
    from :4
    M 100644 :8 .state/journal/20261226T093020-7dqzsz.jsonl
    M 100644 :9 .state/tasks/010#feat#reviewed.json
    M 100644 :10 project_overview.json
