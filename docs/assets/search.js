// Material's search worker, with whole words counting for more than the starts of longer ones.
// On its own it takes every word for a prefix, and "dual" then finds the rarer "duality" first.

const QUERY = 2;

addEventListener("message", ({ data: message }) => {
  // A query with quotes or operators is left as it was written.
  if (message.type !== QUERY || /["^~*:]|(^|\s)[+-]/.test(message.data)) return;
  const words = message.data.split(lunr.tokenizer.separator).filter(Boolean);
  // The last word may still be being typed.
  message.data = [...words.map((word) => `${word}^20`), ...words.slice(-1)].join(" ");
});

importScripts(`javascripts/workers/${new URLSearchParams(location.search).get("wrap")}`);
