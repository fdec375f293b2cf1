// The samples of each subtype of a view, cohort by cohort.
MATCH (view:Markergraph:View)<-[:OF]-(subtype:Subtype)<-[link:ASSIGNED_TO]-(sample:Sample)
WHERE $view IN [view.name, view.local_name]
WITH subtype, link, sample ORDER BY sample.name
RETURN subtype.name AS subtype, link.cohort AS cohort, link.discovery AS discovery,
       count(DISTINCT sample) AS size, collect(DISTINCT sample.name) AS samples
ORDER BY discovery DESC, cohort, subtype
