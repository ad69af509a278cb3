"""Workflow files in each layout."""

V2 = """\
# The plan of record.
schema_version: "2.0.0"
workflow:
  id: "wf-001"
  project_id: "PROJ-1"
  status: "ACTIVE"   # or PAUSED
  criticality: "C3"
pipelines:
  main:
    phases:
      - id: 1
        status: "COMPLETE"
        started_at: "2026-03-01T08:00:00Z"
      - id: 2
        status: "IN_PROGRESS"
        started_at: "2026-03-01T10:00:00Z"
resumption:
  # Kept by the orchestrator.
  recovery_state:
    last_checkpoint: "CP-001"
    current_phase: 2
    current_phase_name: "Design"
    workflow_status: "ACTIVE"
    current_activity: "qg-2, iteration 2"
    next_step: "Revise the schema"  # then score it
    context_fill_at_update: null
    updated_at: "2026-03-01T11:00:00Z"
    mood: hopeful
  files_to_read:
    - path: "docs/b.md"
      priority: 2
      purpose: "Second"
    - path: "docs/a.md"
      priority: 1
      purpose: "First"
  quality_trajectory:
    gates_completed: ["qg-1"]
    gates_remaining:
      - "qg-2"  # the hard one
      - "qg-3"
    current_gate: "qg-2"
    current_gate_iteration: 2
    score_history:
      qg-1: [0.93]
      qg-2: [0.81]
    lowest_dimension: "traceability"
    total_iterations_used: 2
  defect_summary:
    total_defects_found: 1
    total_defects_resolved: 0
    unresolved_defects: ["DEF-001: no index"]
    recurring_patterns: []  # none yet
    last_gate_primary_defect: null
  decision_log:
    - id: "RD-001"
      decision: "Use Postgres"
      rationale: "It is there"
      applied: false
  agent_summaries: {}
  compaction_events:
    count: 0
    events: []

# After the section.
metrics:   {phases: 3}
"""

HEAD = V2[: V2.index("resumption:")]

V1 = f"""{HEAD}resumption:
  last_checkpoint: "CP-001"
  current_state: "Designing"  # still
  next_step: "Revise the schema"
  files_to_read:
    - "docs/a.md"  # first
  cross_session_portable: true
  owner: platform
"""

FLAT = f"""{HEAD}resumption:
  current_phase: 2
  next_step: >-  # folded
    Revise
    the schema

  decisions:
  - id: RD-007
    decision: Use Postgres
  quality_trajectory:
after: 1
"""

DRIFTED = f"""{HEAD}resumption:
  last_completed_phase: 1
  next_action: Revise the schema"""

LAYOUTS = {"v2": V2, "v1": V1, "flat": FLAT, "drifted": DRIFTED, "none": HEAD}


def save(folder, text=V2):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "ORCHESTRATION.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
