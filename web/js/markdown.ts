// Notes and labs come from links, so they may hold no HTML, and no picture, which the browser would fetch.
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt("commonmark", { html: false }).disable("image");
markdown.validateLink = (url) => /^(https?:\/\/|mailto:|#lab=)/i.test(url.trim());

export function render(text: string): string {
  const tokens = markdown.parse(text, {});
  for (const token of tokens.flatMap((block) => [block, ...(block.children ?? [])])) {
    // The page has the first two levels of headings.
    if (token.type.startsWith("heading_")) token.tag = "h3";
    if (token.type === "link_open" && !String(token.attrGet("href")).startsWith("#")) {
      token.attrSet("target", "_blank");
      token.attrSet("rel", "noopener noreferrer");
    }
  }
  return markdown.renderer.render(tokens, markdown.options, {});
}
