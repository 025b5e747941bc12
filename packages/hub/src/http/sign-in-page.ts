const asText = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** What a browser sees when signing in fails. Its links are relative to /api/sign-in/, under whatever prefix. */
export function refusalPage(cause: string): string {
  return `<!doctype html>
<html lang="en">
  <meta charset="utf-8" />
  <meta name="viewport" content="width=device-width, initial-scale=1" />
  <meta name="color-scheme" content="light dark" />
  <title>Not signed in - fleetstat</title>
  <link rel="icon" href="../../icon.svg" />
  <link rel="stylesheet" href="../../app.css" />
  <main class="sign-in">
    <div class="panel form">
      <h1>Not signed in</h1>
      <p class="failure" role="alert">${asText(cause.charAt(0).toUpperCase() + cause.slice(1))}.</p>
      <a class="button" href="../../">Back to fleetstat</a>
    </div>
  </main>
</html>
`;
}
