export const post = (path, body) => upload(path, JSON.stringify(body));

export async function upload(path, body) {
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("The demo has stopped.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Resolves to null while the state is still at the given version.
export async function changedState(version) {
  const response = await fetch(`state?unless=${version}`);
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}
