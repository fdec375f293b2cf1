// The subtype of a sample in each view.
MATCH (:Markergraph:Sample {name: $sample})-[:ASSIGNED_TO]->(subtype:Subtype)-[:OF]->(view:View)
RETURN DISTINCT view.name AS view, view.title AS title, subtype.subtype AS subtype, subtype.high AS high,
       view.grade AS grade
ORDER BY view
