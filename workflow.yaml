# The review, from question to answer. Thoth reads this file at start and refuses a faulty one.
#
# A phase is a list of steps. A `work` step makes a proposal, and `writes` names its document.
# A `gate` step waits for a person, `shows` a work's proposal and `asks` about it.
# `approver` says who approves where a workspace names reviewers.
# `label` is what people read in place of a phase's id: in the status, and under Go back.
version: 1

# A question that was approved before gets this one gate ahead of F1. Approving it skips every
# phase and runs that query again. Without this line, every question is reviewed afresh.
repeat: {asks: "This question was answered before. Run the same query again?"}

phases:
  - id: F1
    title: Clarify
    label: What the words mean
    approver: asker
    skip_when: own_sql
    steps:
      - {work: clarify}
      - {gate: clarification, shows: clarify}
      - {work: summarise, writes: clarifications.md}
      - {gate: phase, shows: summarise, asks: "Has the question been understood?"}

  - id: F2
    title: Memory
    label: Earlier decisions
    approver: asker
    skip_when: own_sql
    steps:
      - {work: recall}
      - {gate: memory, shows: recall, asks: "Which of these earlier decisions apply here?"}

  - id: F3
    title: Rewrite
    label: The restated question
    approver: asker
    skip_when: own_sql
    steps:
      - {work: rewrite, writes: question.md}
      - {gate: phase, shows: rewrite, asks: "Is this exactly what you want to know?"}

  - id: F4
    title: Schema linking
    label: The data to use
    approver: reviewer
    steps:
      - {work: draft}
      - {work: check}
      - {work: link, writes: schema_linking.json}
      - {gate: phase, shows: link, asks: "Is this the right data to use?", warns: true}

  - id: F5
    title: Synthesis
    label: The calculation
    approver: reviewer
    steps:
      - {work: synthesise, writes: synthesis.md}
      - {gate: phase, shows: synthesise, asks: "Is this the right calculation?"}

  - id: F6
    title: Steps
    label: The steps
    approver: reviewer
    skip_when: no_steps
    steps:
      - {work: plan, writes: cte_plan.json}
      - {gate: cte_plan, shows: plan, asks: "Are these the right steps?"}
      - {work: test, writes: cte_tests.json}
      - {gate: cte_result, shows: test}
      - {gate: phase, shows: test, asks: "Do the steps add up?"}

  - id: F7
    title: Final SQL
    label: The query
    approver: reviewer
    steps:
      - {work: preview, writes: sql_final.sql}
      - {work: report, writes: validation_report.md}
      - {gate: sql, shows: preview, asks: "May this query run in full?", warns: true}
      - {work: run}
      - {gate: phase, shows: run, asks: "Does the result answer the question?", warns: true}

  - id: F8
    title: Datamart
    label: The result and its datamart
    approver: reviewer
    steps:
      - {gate: datamart, shows: run, asks: "Is the result correct?", warns: true}
      - {work: build, writes: datamart_report.md}
      - {gate: phase, shows: build, asks: "Is this datamart ready to keep?"}
      - {work: deliver}

# A route gathers the approvals of several phases on one card. Every other gate stays as it is,
# except on a card of kind `quick`: that assumes the likely readings and the suggested memories,
# lets people switch them, and finishes without a datamart.
routes:
  full: {}
  express:
    cards:
      - phases: [F1, F2, F3]
        label: The restated question
        asks: "Is this exactly what you want to know?"
        shows: rewrite
      - phases: [F4, F5, F6, F7]
        label: The query
        asks: "Is this the right way to answer it?"
        shows: synthesise
        details: [link, plan, preview]
        warns: true
  quick:
    cards:
      - phases: [F1, F2, F3, F4, F5, F6, F7, F8]
        kind: quick
        label: The answer
        asks: "Is this the answer to your question?"
        shows: preview
        details: [synthesise, rewrite, link, report]
        warns: true
