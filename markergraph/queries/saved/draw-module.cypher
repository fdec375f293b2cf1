// Draws a module with its GO terms, its view and up to 100 genes, the variable ones first.
MATCH (module:Markergraph:Module) WHERE $module IN [module.name, module.local_name]
RETURN module, COLLECT { MATCH path = (module)-[:PROCESS|COMPONENT|IN_VIEW]->() RETURN path } AS about,
       COLLECT {
         MATCH path = (module)-[member:CONTAINS]->(gene:Gene)
         RETURN path ORDER BY member.feature DESC, gene.symbol LIMIT 100
       } AS genes
