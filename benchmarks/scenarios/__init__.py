"""What each workload does, as seeded data that every library shares. Needs only numpy."""
