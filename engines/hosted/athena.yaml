format: 1
name: athena
title: Amazon Athena
as-of: 2026-10-24
limits:
  - id: v2-only
    effect: stops
    says: Athena cannot read a v3 table at all. Its "engine version 3" has nothing to do with the table format.
runbook:
  - id: move-off
    phase: prepare
    says: Move Athena's queries to another engine, or give them a v2 table of their own. They fail from the moment of the upgrade.
