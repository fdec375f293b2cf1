// Draws a subtype with its modules and up to 400 samples, other cohorts' in another colour.
MATCH about = (subtype:Markergraph:Subtype)-[:OF]->(:View)
WHERE $subtype IN [subtype.name, subtype.local_name]
RETURN about, COLLECT { MATCH path = (subtype)-[:MARKED_BY|WITHIN]-() RETURN path } AS related,
       COLLECT {
         MATCH path = (subtype)<-[link:ASSIGNED_TO]-(sample:Sample)
         RETURN path ORDER BY link.discovery DESC, sample.name LIMIT 400
       } AS samples
