// Draws a marker's genes. Past twelve genes, only the two strongest interactions of each.
MATCH (marker:Markergraph:Marker)-[member:CONTAINS|EXTENDS_TO]->(gene:Gene)
WHERE $marker IN [marker.name, marker.local_name]
WITH marker, collect(member) AS members, collect(gene) AS genes
UNWIND genes AS gene
WITH marker, members, genes, gene, COLLECT {
  MATCH (gene)-[link:INTERACTS]-(partner) WHERE partner IN genes
  RETURN link ORDER BY link.score DESC, partner.symbol
} AS links
RETURN marker, gene, [member IN members WHERE endNode(member) = gene] AS member,
       CASE WHEN size(genes) > 12 THEN links[..2] ELSE links END AS interactions
