// Draws a view with five of its modules, and up to 100 of its own samples around each subtype.
MATCH (view:Markergraph:View) WHERE $view IN [view.name, view.local_name]
RETURN view, COLLECT { MATCH path = (view)<-[:OF]-(:Subtype) RETURN path } AS subtypes,
       COLLECT {
         MATCH path = (view)<-[:IN_VIEW|DESCRIBES]-(module:Module)
         RETURN path ORDER BY module.p, module.name LIMIT 5
       } AS modules,
       COLLECT {
         MATCH (view)<-[:OF]-(subtype:Subtype)
         CALL (subtype) {
           MATCH path = (subtype)<-[:ASSIGNED_TO {discovery: true}]-(sample:Sample)
           RETURN path ORDER BY sample.name LIMIT 100
         }
         RETURN path
       } AS samples
