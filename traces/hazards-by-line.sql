-- Across all stored runs: each hazard, where it is, and on how many runtimes.
SELECT h.name, h.file, h.line, count(DISTINCT r.runtime) AS runtimes, h.mend
FROM hazards AS h JOIN runs AS r USING (run_id)
GROUP BY h.name, h.file, h.line
ORDER BY h.file, h.line, h.name;
