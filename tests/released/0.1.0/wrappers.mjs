export function result(text, options) {
  return `[result from ${options.tool}]\n${options.title}\n${text}\n[/result]`;
}
