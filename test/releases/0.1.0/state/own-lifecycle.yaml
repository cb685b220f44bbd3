# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:greeter: Blocked
  spend:
    cost_usd: 1.25
    tokens: 550
  questions:
    q-1e5woe-8:
      - approve
      - design
      - spec
      - drop
files:
  .state/flows/audit.yaml: <<.state/flows/audit.yaml as shipped>>
  .state/flows/build.yaml: <<.state/flows/build.yaml as shipped>>
  .state/flows/consensus.yaml: <<.state/flows/consensus.yaml as shipped>>
  .state/flows/design-qa.yaml: <<.state/flows/design-qa.yaml as shipped>>
  .state/flows/direct.yaml: <<.state/flows/direct.yaml as shipped>>
  .state/flows/file-note.yaml: <<.state/flows/file-note.yaml as shipped>>
  .state/flows/fix-lint.yaml: <<.state/flows/fix-lint.yaml as shipped>>
  .state/flows/hybrid.yaml: <<.state/flows/hybrid.yaml as shipped>>
  .state/flows/issue.yaml: <<.state/flows/issue.yaml as shipped>>
  .state/flows/lifecycle.yaml: <<.state/flows/lifecycle.yaml as shipped>>
  .state/flows/plan.yaml: <<.state/flows/plan.yaml as shipped>>
  .state/flows/retro.yaml: <<.state/flows/retro.yaml as shipped>>
  .state/flows/review-round.yaml: <<.state/flows/review-round.yaml as shipped>>
  .state/flows/review.yaml: <<.state/flows/review.yaml as shipped>>
  .state/flows/supervise.yaml: <<.state/flows/supervise.yaml as shipped>>
  .state/flows/tidy.yaml: <<.state/flows/tidy.yaml as shipped>>
  .state/flows/ui.yaml: <<.state/flows/ui.yaml as shipped>>
  .state/flows/validated.yaml: <<.state/flows/validated.yaml as shipped>>
  .state/run/.gitignore: |
    *
  .state/run/attempts/1e5woe-1/attempt.json: '{"order":{"id":"1e5woe-1","number":1,"taskId":"010:feat:greeter","step":"specify","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"requirements-analyst","tier":"smart","runner":"puppet","edit":[],"prompt":"Write the spec as your `summary`. If it was sent back, give all of it again, with what it lacked.","artifact":".state/specs/{task}.md"}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1","inPlace":false,"artifact":".state/specs/010#feat#greeter.md","resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1/.state/tasks/010#feat#greeter.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093139-1e5woe"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[".state/specs/010#feat#greeter.md"],"mustNotModify":[],"dropStrays":false},"process":{"pid":9454,"started":"00000000:181226"}}'
  .state/run/attempts/1e5woe-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"4bb4605266cc84e74d8c7b227b881fd46af4f5a7"}}'
  .state/run/attempts/1e5woe-1/exit-code: |
    0
  .state/run/attempts/1e5woe-1/result.json: '{"taskId":"010:feat:greeter","status":"Done","summary":"## Requirements\n- R1: Greets by name.\n## Scope\nNo translations.\n## Scenarios\n- Ada is greeted (R1).\n","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/1e5woe-1/stderr: ""
  .state/run/attempts/1e5woe-1/stdout: ""
  .state/run/attempts/1e5woe-2/attempt.json: '{"order":{"id":"1e5woe-2","number":2,"taskId":"010:feat:greeter","step":"signal-gate","outcomes":["met","lacking","fail"],"needsOutcome":true,"maySplit":true,"work":{"kind":"command","command":"taskbus step gate signal","untrusted":false}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/project/.state/run/attempts/1e5woe-2/result.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093139-1e5woe"},"limits":{"attemptSeconds":1800,"idleSeconds":1801,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":9498,"started":"00000000:181300"}}'
  .state/run/attempts/1e5woe-2/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"4bb4605266cc84e74d8c7b227b881fd46af4f5a7"}}'
  .state/run/attempts/1e5woe-2/exit-code: |
    0
  .state/run/attempts/1e5woe-2/result.json: |
    {
      "taskId": "010:feat:greeter",
      "status": "Done",
      "outcome": "met",
      "summary": "The spec has 1 requirement, their scenarios and a scope."
    }
  .state/run/attempts/1e5woe-2/stderr: ""
  .state/run/attempts/1e5woe-2/stdout: |
    The spec has 1 requirement, their scenarios and a scope.
  .state/run/attempts/1e5woe-3/attempt.json: "{\"order\":{\"id\":\"1e5woe-3\",\"number\":3,\"taskId\":\"010:feat:greeter\",\"step\":\"decide\",\"outcomes\":[],\"needsOutcome\":false,\"maySplit\":true,\"work\":{\"kind\":\"mode\",\"mode\":\"options-analyst\",\"tier\":\"smart\",\"runner\":\"puppet\",\"edit\":[],\"prompt\":\"Nobody is blocked: choose how to build what the spec asks for (its full text is in .state/specs/). Your\\n`summary` is the decision record, in Markdown with these headings:\\n- `## Decision`: what is chosen, and why.\\n- `## Options`: a list of at least two that you weighed, with the cost and the risk of each.\\n- `## Consequences`: what gets easier, what gets harder, and what would make you choose again.\\nIf it was sent back, give all of it again, with the findings or the person's note dealt with.\\n\",\"artifact\":\".state/design/{task}-decision.md\"}},\"folder\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1\",\"inPlace\":false,\"artifact\":\".state/design/010#feat#greeter-decision.md\",\"resultPath\":\"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1/.state/tasks/010#feat#greeter.json\",\"budget\":{\"usd\":10,\"file\":\"<<scratch>>/project/.state/run/budgets/20261226T093139-1e5woe\"},\"limits\":{\"attemptSeconds\":1800,\"idleSeconds\":300,\"graceSeconds\":10},\"access\":{\"edit\":[\".state/design/010#feat#greeter-decision.md\"],\"mustNotModify\":[],\"dropStrays\":false},\"process\":{\"pid\":9526,\"started\":\"00000000:181427\"}}"
  .state/run/attempts/1e5woe-3/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"539493e25e39c79a68eba89a96564f465504e038"}}'
  .state/run/attempts/1e5woe-3/exit-code: |
    0
  .state/run/attempts/1e5woe-3/previous-result.json: '{"taskId":"010:feat:greeter","status":"Done","summary":"## Requirements\n- R1: Greets by name.\n## Scope\nNo translations.\n## Scenarios\n- Ada is greeted (R1).\n","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/1e5woe-3/result.json: '{"taskId":"010:feat:greeter","status":"Done","summary":"## Decision\nA function.\n## Options\n- A function\n- A service\n## Consequences\nNo state.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/1e5woe-3/stderr: ""
  .state/run/attempts/1e5woe-3/stdout: ""
  .state/run/attempts/1e5woe-4/attempt.json: '{"order":{"id":"1e5woe-4","number":4,"taskId":"010:feat:greeter","step":"interfaces","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"solution-architect","tier":"smart","runner":"puppet","edit":[],"prompt":"Following the decision, write the contract as your `summary`: each signature, endpoint, command and data shape, with its errors and the requirements that it serves, by number. Every requirement must appear. The finished code is held against this text. Plan no subtasks yet. If it was sent back, give all of it again.","artifact":".state/design/{task}-interfaces.md"}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1","inPlace":false,"artifact":".state/design/010#feat#greeter-interfaces.md","resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1/.state/tasks/010#feat#greeter.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093139-1e5woe"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[".state/design/010#feat#greeter-interfaces.md"],"mustNotModify":[],"dropStrays":false},"process":{"pid":9554,"started":"00000000:181484"}}'
  .state/run/attempts/1e5woe-4/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"e948c61a69869fed614be99f2c2065f0bd15d315"}}'
  .state/run/attempts/1e5woe-4/exit-code: |
    0
  .state/run/attempts/1e5woe-4/previous-result.json: '{"taskId":"010:feat:greeter","status":"Done","summary":"## Decision\nA function.\n## Options\n- A function\n- A service\n## Consequences\nNo state.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/1e5woe-4/result.json: '{"taskId":"010:feat:greeter","status":"Done","summary":"`greet(name: string): string` serves R1.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/run/attempts/1e5woe-4/stderr: ""
  .state/run/attempts/1e5woe-4/stdout: ""
  .state/run/attempts/1e5woe-5/attempt.json: '{"order":{"id":"1e5woe-5","number":5,"taskId":"010:feat:greeter","step":"plan-gate","outcomes":["met","lacking","fail"],"needsOutcome":true,"maySplit":true,"work":{"kind":"command","command":"taskbus step gate plan","untrusted":false}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/project/.state/run/attempts/1e5woe-5/result.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093139-1e5woe"},"limits":{"attemptSeconds":1800,"idleSeconds":1801,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":9593,"started":"00000000:181539"}}'
  .state/run/attempts/1e5woe-5/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"e948c61a69869fed614be99f2c2065f0bd15d315"}}'
  .state/run/attempts/1e5woe-5/exit-code: |
    0
  .state/run/attempts/1e5woe-5/result.json: |
    {
      "taskId": "010:feat:greeter",
      "status": "Done",
      "outcome": "met",
      "summary": "The decision is recorded, and the interfaces name every requirement."
    }
  .state/run/attempts/1e5woe-5/stderr: ""
  .state/run/attempts/1e5woe-5/stdout: |
    The decision is recorded, and the interfaces name every requirement.
  .state/run/attempts/1e5woe-6/attempt.json: '{"order":{"id":"1e5woe-6","number":6,"branch":0,"taskId":"010:feat:greeter","step":"design-review","outcomes":["approved","changes"],"needsOutcome":true,"maySplit":false,"work":{"kind":"mode","mode":"solution-architect","tier":"smart","runner":"puppet","edit":[],"prompt":"This time you review a design that others wrote: the decision record and the interfaces in .state/design/, against\nthe spec and the code as it is. Write no design of your own. Give each flaw as a finding, with its repair.\n- `approved`: it can be built as written. Minor findings are shown to the person.\n- `changes`: a requirement cannot be met this way, the parts do not fit, or a real threat has no control.\n"}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/project/.state/run/attempts/1e5woe-6/result.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093139-1e5woe"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"process":{"pid":9625,"started":"00000000:181678"}}'
  .state/run/attempts/1e5woe-6/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"e948c61a69869fed614be99f2c2065f0bd15d315"}}'
  .state/run/attempts/1e5woe-6/exit-code: |
    0
  .state/run/attempts/1e5woe-6/result.json: '{"taskId":"010:feat:greeter","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"approved"}'
  .state/run/attempts/1e5woe-6/stderr: ""
  .state/run/attempts/1e5woe-6/stdout: ""
  .state/run/attempts/1e5woe-7/attempt.json: '{"order":{"id":"1e5woe-7","number":7,"branch":1,"taskId":"010:feat:greeter","step":"design-review","outcomes":["approved","changes"],"needsOutcome":true,"maySplit":false,"work":{"kind":"mode","mode":"security-architect","tier":"smart","runner":"puppet","edit":[],"prompt":"This time you review a design that others wrote: the decision record and the interfaces in .state/design/, against\nthe spec and the code as it is. Write no design of your own. Give each flaw as a finding, with its repair.\n- `approved`: it can be built as written. Minor findings are shown to the person.\n- `changes`: a requirement cannot be met this way, the parts do not fit, or a real threat has no control.\n"}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-a350cf2aaa11/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/project/.state/run/attempts/1e5woe-7/result.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093139-1e5woe"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"process":{"pid":9623,"started":"00000000:181676"}}'
  .state/run/attempts/1e5woe-7/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"e948c61a69869fed614be99f2c2065f0bd15d315"}}'
  .state/run/attempts/1e5woe-7/exit-code: |
    0
  .state/run/attempts/1e5woe-7/result.json: '{"taskId":"010:feat:greeter","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"outcome":"approved"}'
  .state/run/attempts/1e5woe-7/stderr: ""
  .state/run/attempts/1e5woe-7/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"11a0d5f6f6f9","text":"{\"description\":\"Do 010:feat:greeter\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T093139-1e5woe.jsonl\0.state/questions/q-1e5woe-8.json\0.state/tasks/010#feat#greeter.json\0project_overview.json\0"
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:greeter",
          "description": "Do 010:feat:greeter",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "lifecycle"
          },
          "progress": {"revision":13,"status":"Blocked","phase":"plan","step":"approve-design","stage":"question","attempts":7,"started":7,"last_attempt":"1e5woe-7","writer":"interfaces","basis":"11a0d5f6f6f9","cost_usd":1.25,"tokens":550,"digests":["2305f001c084","3c4b784e2679","0791b17aa722","846331da3c74","aed318b90a9f","0da4a44971b6"],"question":"q-1e5woe-8","error":"The design has passed its review. `taskbus diff` with this task's id shows the spec, the decision and the interfaces. Build it? With `design` or `spec`, your note goes back to that."}
        }
      ]
    }
  .state/run/threads/010#feat#greeter.jsonl: |
    {"kind":"result","step":"specify","mode":"requirements-analyst","attempt":1,"wrote":false,"outcome":"Done","text":"## Requirements\n- R1: Greets by name.\n## Scope\nNo translations.\n## Scenarios\n- Ada is greeted (R1).\n","outputs":[".state/specs/010#feat#greeter.md"]}
    {"kind":"result","step":"signal-gate","attempt":2,"wrote":true,"outcome":"met","text":"The spec has 1 requirement, their scenarios and a scope."}
    {"kind":"result","step":"decide","mode":"options-analyst","attempt":3,"wrote":false,"outcome":"Done","text":"## Decision\nA function.\n## Options\n- A function\n- A service\n## Consequences\nNo state.","outputs":[".state/design/010#feat#greeter-decision.md"]}
    {"kind":"result","step":"interfaces","mode":"solution-architect","attempt":4,"wrote":false,"outcome":"Done","text":"`greet(name: string): string` serves R1.","outputs":[".state/design/010#feat#greeter-interfaces.md"]}
    {"kind":"result","step":"plan-gate","attempt":5,"wrote":true,"outcome":"met","text":"The decision is recorded, and the interfaces name every requirement."}
    {"kind":"result","step":"design-review","mode":"security-architect","attempt":7,"wrote":false,"outcome":"approved","text":"Did it."}
    {"kind":"result","step":"design-review","mode":"solution-architect","attempt":6,"wrote":false,"outcome":"approved","text":"Did it."}
git:
  refs:
    - 51f29d7f052ce9681f2358f1e3f409e2537b370e refs/heads/work
    - d5b7bf1416a3bfbf55901a5d2c7cd185cc84dedf refs/taskbus/010#feat#greeter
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
    deploy:
      run: cat greet.txt >> "$OUTSIDE/live"

    blob
    mark :3
    data 319
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:greeter",
          "description": "Do 010:feat:greeter",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "lifecycle"
          }
        }
      ]
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :4
    author Tester <tester@example.com> 1798277497 +0000
    committer Tester <tester@example.com> 1798277497 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 86
    ## Decision
    A function.
    ## Options
    - A function
    - A service
    ## Consequences
    No state.

    blob
    mark :6
    data 41
    `greet(name: string): string` serves R1.

    blob
    mark :7
    data 100
    ## Requirements
    - R1: Greets by name.
    ## Scope
    No translations.
    ## Scenarios
    - Ada is greeted (R1).

    commit refs/taskbus/010#feat#greeter
    mark :8
    author taskbus <taskbus@localhost> 1798277504 +0000
    committer taskbus <taskbus@localhost> 1798277504 +0000
    data 65
    Work on 010:feat:greeter

    {"conflicts":[],"ignoredArtifacts":{}}
    from :4
    M 100644 :5 .state/design/010#feat#greeter-decision.md
    M 100644 :6 .state/design/010#feat#greeter-interfaces.md
    M 100644 :7 .state/specs/010#feat#greeter.md

    blob
    mark :9
    data 5566
    {"time":"2026-12-26T09:31:39.732Z","type":"run_started","run":"20261226T093139-1e5woe","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:31:39.936Z","type":"status_changed","taskId":"010:feat:greeter","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:31:39.936Z","type":"attempt_started","taskId":"010:feat:greeter","attempt":1,"step":"specify","mode":"requirements-analyst","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:31:40.672Z","type":"spent","taskId":"010:feat:greeter","mode":"requirements-analyst","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:31:40.672Z","type":"attempt_ended","taskId":"010:feat:greeter","attempt":1,"mode":"requirements-analyst","status":"Done","summary":"## Requirements"}
    {"time":"2026-12-26T09:31:40.672Z","type":"attempt_started","taskId":"010:feat:greeter","attempt":2,"step":"signal-gate","command":"taskbus step gate signal"}
    {"time":"2026-12-26T09:31:41.977Z","type":"attempt_ended","taskId":"010:feat:greeter","attempt":2,"status":"Done","outcome":"met","summary":"The spec has 1 requirement, their scenarios and a scope."}
    {"time":"2026-12-26T09:31:41.978Z","type":"attempt_started","taskId":"010:feat:greeter","attempt":3,"step":"decide","mode":"options-analyst","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:31:42.568Z","type":"spent","taskId":"010:feat:greeter","mode":"options-analyst","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:31:42.568Z","type":"attempt_ended","taskId":"010:feat:greeter","attempt":3,"mode":"options-analyst","status":"Done","summary":"## Decision"}
    {"time":"2026-12-26T09:31:42.569Z","type":"attempt_started","taskId":"010:feat:greeter","attempt":4,"step":"interfaces","mode":"solution-architect","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:31:43.103Z","type":"spent","taskId":"010:feat:greeter","mode":"solution-architect","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:31:43.103Z","type":"attempt_ended","taskId":"010:feat:greeter","attempt":4,"mode":"solution-architect","status":"Done","summary":"`greet(name: string): string` serves R1."}
    {"time":"2026-12-26T09:31:43.104Z","type":"attempt_started","taskId":"010:feat:greeter","attempt":5,"step":"plan-gate","command":"taskbus step gate plan"}
    {"time":"2026-12-26T09:31:44.444Z","type":"attempt_ended","taskId":"010:feat:greeter","attempt":5,"status":"Done","outcome":"met","summary":"The decision is recorded, and the interfaces name every requirement."}
    {"time":"2026-12-26T09:31:44.444Z","type":"attempt_started","taskId":"010:feat:greeter","attempt":6,"step":"design-review","mode":"solution-architect","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:31:44.445Z","type":"attempt_started","taskId":"010:feat:greeter","attempt":7,"step":"design-review","mode":"security-architect","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:31:44.883Z","type":"spent","taskId":"010:feat:greeter","mode":"security-architect","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:31:44.883Z","type":"attempt_ended","taskId":"010:feat:greeter","attempt":7,"mode":"security-architect","status":"Done","outcome":"approved","summary":"Did it."}
    {"time":"2026-12-26T09:31:45.034Z","type":"spent","taskId":"010:feat:greeter","mode":"solution-architect","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:31:45.034Z","type":"attempt_ended","taskId":"010:feat:greeter","attempt":6,"mode":"solution-architect","status":"Done","outcome":"approved","summary":"Did it."}
    {"time":"2026-12-26T09:31:45.034Z","type":"status_changed","taskId":"010:feat:greeter","from":"In Progress","to":"Blocked","reason":"The design has passed its review. `taskbus diff` with this task's id shows the spec, the decision and the interfaces. Build it? With `design` or `spec`, your note goes back to that.","by":"coordinator"}
    {"time":"2026-12-26T09:31:45.034Z","type":"question_asked","taskId":"010:feat:greeter","question":{"id":"q-1e5woe-8","taskId":"010:feat:greeter","priority":"P3","kind":"step","question":"The design has passed its review. `taskbus diff` with this task's id shows the spec, the decision and the interfaces. Build it? With `design` or `spec`, your note goes back to that.","options":[{"label":"approve"},{"label":"design"},{"label":"spec"},{"label":"drop"}],"free_text":false,"answer":"","asked_at":"2026-12-26T09:31:45.024Z"}}
    {"time":"2026-12-26T09:31:45.051Z","type":"run_ended","summary":{"exit_code":3,"seconds":5.3,"counts":{"Pending":0,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":1,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":1.25,"unknown_cost":false,"tokens":550,"by_task":{},"by_mode":{"requirements-analyst":{"cost_usd":0.25,"unknown_cost":false,"tokens":110},"options-analyst":{"cost_usd":0.25,"unknown_cost":false,"tokens":110},"solution-architect":{"cost_usd":0.5,"unknown_cost":false,"tokens":220},"security-architect":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":1.25,"unknown_cost":false,"tokens":550}}}}}

    blob
    mark :10
    data 538
    {
      "id": "q-1e5woe-8",
      "taskId": "010:feat:greeter",
      "priority": "P3",
      "kind": "step",
      "question": "The design has passed its review. `taskbus diff` with this task's id shows the spec, the decision and the interfaces. Build it? With `design` or `spec`, your note goes back to that.",
      "options": [
        {
          "label": "approve"
        },
        {
          "label": "design"
        },
        {
          "label": "spec"
        },
        {
          "label": "drop"
        }
      ],
      "free_text": false,
      "answer": "",
      "asked_at": "2026-12-26T09:31:45.024Z"
    }

    blob
    mark :11
    data 181
    {"taskId":"010:feat:greeter","status":"Done","summary":"`greet(name: string): string` serves R1.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}
    blob
    mark :12
    data 874
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:greeter",
          "description": "Do 010:feat:greeter",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "lifecycle"
          },
          "progress": {"revision":13,"status":"Blocked","phase":"plan","step":"approve-design","stage":"question","attempts":7,"started":7,"last_attempt":"1e5woe-7","writer":"interfaces","basis":"11a0d5f6f6f9","cost_usd":1.25,"tokens":550,"digests":["2305f001c084","3c4b784e2679","0791b17aa722","846331da3c74","aed318b90a9f","0da4a44971b6"],"question":"q-1e5woe-8","error":"The design has passed its review. `taskbus diff` with this task's id shows the spec, the decision and the interfaces. Build it? With `design` or `spec`, your note goes back to that."}
        }
      ]
    }

    commit refs/heads/work
    mark :13
    author Tester <tester@example.com> 1798277505 +0000
    committer Tester <tester@example.com> 1798277505 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :4
    M 100644 :9 .state/journal/20261226T093139-1e5woe.jsonl
    M 100644 :10 .state/questions/q-1e5woe-8.json
    M 100644 :11 .state/tasks/010#feat#greeter.json
    M 100644 :12 project_overview.json
