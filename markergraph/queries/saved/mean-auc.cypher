// The AUC or concordance of each method on each test cohort, averaged over up to ten features.
MATCH (run:Markergraph:Run)-[:HAS_TABLE]->(t:Table {name: 'classification.performance'})
UNWIND range(0, size(t.k) - 1) AS row
WITH run, t, row WHERE t.k[row] <= 10
RETURN run.name AS run, t.cohort[row] AS cohort, t.method[row] AS method, avg(t.auc[row]) AS auc,
       avg(t.concordance[row]) AS concordance
ORDER BY run, cohort, auc DESC, concordance DESC
