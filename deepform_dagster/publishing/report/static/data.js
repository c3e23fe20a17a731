// Loads the parts that `encoding.py` writes. They are scripts, because a page that was opened from
// disk may run scripts beside it but may not fetch files.

const root = document.getElementById("report");
const loadedParts = new Map();
const awaitedParts = new Map();

// Each part's script calls this.
function receivePart(name, version, tables) {
  const { resolve, reject } = awaitedParts.get(name);
  if (version === root.dataset.version) resolve(tables);
  else reject(new Error("The figures have been updated since this page was opened. Reload it."));
}

// Gives the part's tables. A column is a typed array, or a TextColumn.
function loadPart(name) {
  if (!loadedParts.has(name)) {
    const arrived = new Promise((resolve, reject) => {
      awaitedParts.set(name, { resolve, reject });
      const src = `${root.dataset.parts}/${name}.js`;
      const script = Object.assign(document.createElement("script"), { src: `${src}?${root.dataset.version}` });
      script.onerror = () => {
        loadedParts.delete(name);
        reject(new Error(`${src} could not be loaded. Try reloading the page.`));
      };
      document.head.append(script);
    });
    loadedParts.set(name, arrived.then((tables) => mapValues(tables, (table) => mapValues(table, decodeColumn))));
  }
  return loadedParts.get(name);
}

class TextColumn {
  constructor(values, codes) {
    Object.assign(this, { values, codes, length: codes.length });
  }

  at(row) {
    return this.values[this.codes[row]];
  }
}

async function decodeColumn({ type, numbers, values }) {
  const array = new globalThis[type](await inflate(numbers).arrayBuffer());
  return values ? new TextColumn(await inflate(values).json(), array) : array;
}

function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

async function mapValues(object, convert) {
  const entries = Object.entries(object).map(async ([key, value]) => [key, await convert(value)]);
  return Object.fromEntries(await Promise.all(entries));
}

function rowOf(table, row) {
  return Object.fromEntries(Object.entries(table).map(([name, column]) => [name, column.at(row)]));
}

function rowsOf(table) {
  return Array.from({ length: Object.values(table)[0].length }, (_, row) => rowOf(table, row));
}
