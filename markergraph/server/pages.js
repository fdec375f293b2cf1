// Runs in Neo4j Browser's page before Browser does. `given` comes from pages.py.
window.markergraph = (given => {
  const stored = (key, otherwise) => JSON.parse(localStorage[key] ?? "null") ?? otherwise;
  const store = (key, value) => (localStorage[key] = JSON.stringify(value));
  // Each edition is set once, so that a user's own changes last.
  const isNew = (key, value) =>
    localStorage[`markergraph.${key}`] !== store(`markergraph.${key}`, value);

  if (isNew("style", given.style)) store("neo4j.grass", given.style);
  if (isNew("settings", given.settings))
    store("neo4j.settings", { ...stored("neo4j.settings", {}), ...given.settings });

  // A link from markergraph names a gene, a marker and so on that this graph has.
  const examples = stored("markergraph.examples", {});
  for (const [name, text] of new URLSearchParams(location.hash.slice(1)))
    if (!text.includes("\\")) examples[name] = text;
  store("markergraph.examples", examples);
  const example = key => JSON.stringify(examples[key] ?? `your ${key}`);
  const favourites = Object.entries(given.favourites).map(([name, text]) => ({
    id: `markergraph-${name}`,
    folder: "markergraph",
    content: `// ${name}\n${text.replace(/\$(\w+)/g, (_, key) => example(key))}`,
  }));
  // A favourite that the user has edited is kept as it is.
  const offered = new Set(stored("markergraph.favourites", []).map(each => each.content));
  const theirs = stored("neo4j.documents", []).filter(each => !offered.has(each.content));
  const isFree = ours => !theirs.some(each => each.id === ours.id);
  store("neo4j.documents", [...theirs, ...favourites.filter(isFree)]);
  store("markergraph.favourites", favourites);
  const folders = stored("neo4j.folders", []).filter(each => each.id !== "markergraph");
  store("neo4j.folders", [{ id: "markergraph", name: "markergraph" }, ...folders]);

  // Browser colours a node by its labels alone, but a gene is up or down only in a given marker.
  const mark = (node, label) => (node.labels = [...new Set([...node.labels, label])]);
  return {
    onLink({ type, properties }, start, end) {
      if (!properties.owner) return;
      if (properties.sign) mark(end, properties.sign > 0 ? "Up" : "Down");
      if (type === "SUPPORTED_BY") mark(end, "Supporter");
      if (String(properties.discovery) === "false") mark(start, "OtherCohort");
      if (type === "MEASURED_IN" && !Array.isArray(properties.values)) {
        const bytes = Int8Array.from(Object.values(properties.values ?? {}));
        const values = new Float32Array(bytes.buffer, 0, bytes.length >> 2);
        properties.values = Array.from(values, value => Number(value.toPrecision(5)));
      }
    },
  };
})(GIVEN);
