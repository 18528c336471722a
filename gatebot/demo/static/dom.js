export const byId = (id) => document.getElementById(id);

// Strings given to append() become text nodes, so nothing passed here is ever read as markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}
