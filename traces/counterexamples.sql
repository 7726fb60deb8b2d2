-- What each search concluded, with its counterexamples. `cancelsim report --run ID` draws one.
SELECT s.search_id, s.scenario, s.runtime, s.verdict, r.run_id, r.failure
FROM searches AS s
LEFT JOIN runs AS r ON r.search_id = s.search_id AND r.failure IS NOT NULL
ORDER BY s.search_id, r.cost, r.run_id;
