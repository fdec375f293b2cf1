// Draws the five newest runs that found something, each with its ten best markers and its views.
MATCH (run:Markergraph:Run) WHERE run.active
WITH run, EXISTS { (run)-[:FOUND]->(:Marker|View|Module) } AS found WHERE found
ORDER BY run.number DESC LIMIT 5
RETURN run,
       COLLECT {
         MATCH path = (run)-[:FOUND]->(marker:Marker)
         RETURN path
         ORDER BY marker:Significant DESC, marker.ranking <> 'complex', marker.rank, marker.ranking
         LIMIT 10
       } AS markers,
       COLLECT {
         MATCH path = (run)-[:FOUND]->(module:Module) RETURN path ORDER BY module.p LIMIT 3
       } AS modules,
       COLLECT { MATCH path = (run)-[:FOUND]->(:View)<-[:OF]-{0,1}() RETURN path } AS views
UNION ALL
MATCH (input:Markergraph:Input) WHERE input.active AND NOT EXISTS { (input)<-[:USED]-(:Run) }
  AND NOT input.kind IN ['contrast', 'genes']
RETURN input AS run, [] AS markers, [] AS modules, [] AS views
