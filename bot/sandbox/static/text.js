// Slack's three kinds of text: mrkdwn, plain_text and rich_text.

import { h } from "./dom.js";
import { emoji } from "./emoji.js";
import { channel, follow, go, isPermalink, person, store } from "./store.js";

const STYLES = { "*": "b", _: "i", "~": "s" };
const RICH_STYLES = { code: "code", bold: "b", italic: "i", strike: "s" };
const EMOJI = /:([a-z0-9_+-]+):/g;
const INLINE = new RegExp(
  [
    "`(?<code>[^`\\n]+)`",
    "<(?<token>[^<>\\n]+)>",
    "(?<![\\p{L}\\p{N}]):(?<emoji>[a-z0-9_+-]+):",
    "(?<![\\p{L}\\p{N}\\\\])(?<mark>[*_~])(?!\\s|\\k<mark>)" +
      "(?<inner>(?:<[^<>\\n]*>|:\\w+:|[^\\n<:]|<(?![^<>\\n]*>)|:(?!\\w+:)){1,1000}?)" +
      "\\k<mark>(?![\\p{L}\\p{N}])",
  ].join("|"),
  "gu",
);

const unescape = (text) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export function plain({ text, emoji: withEmoji = true }) {
  return unescape(withEmoji ? text.replace(EMOJI, (_, name) => emoji(name)) : text);
}

export const textObject = (object) =>
  object.type === "mrkdwn" ? mrkdwn(object.text) : plain(object);

// Every keystroke redraws the page, so texts are parsed once for each state the server sends.
const parsed = new WeakMap();

export function mrkdwn(text) {
  if (!parsed.has(store.screen)) parsed.set(store.screen, new Map());
  const known = parsed.get(store.screen);
  if (!known.has(text)) known.set(text, parse(text));
  return known.get(text);
}

function parse(text) {
  return text
    .split(/\n?```\n?([^]+?)\n?```\n?/)
    .map((part, index) => (index % 2 ? h("pre", null, tokensOnly(part)) : paragraphs(part)));
}

function paragraphs(text) {
  return text.split(/((?:^(?:&gt;|>).*\n?)+)/m).map((part, index) => {
    if (index % 2 === 0) return inline(part);
    return h("blockquote", null, inline(part.replace(/^(?:&gt;|>) ?/gm, "").trimEnd()));
  });
}

function tokensOnly(text) {
  return text
    .split(/<([^<>\n]+)>/)
    .map((part, index) => (index % 2 ? token(part) : unescape(part)));
}

function inline(text) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    parts.push(unescape(text.slice(done, match.index)), marked(match.groups));
    done = match.index + match[0].length;
  }
  return [...parts, unescape(text.slice(done))];
}

function marked(found) {
  if (found.code) return h("code", null, tokensOnly(found.code));
  if (found.token) return token(found.token);
  if (found.emoji) return emoji(found.emoji);
  return h(STYLES[found.mark], null, inline(found.inner));
}

function token(body) {
  const [target, ...rest] = body.split("|");
  const label = unescape(rest.join("|"));
  const [kind, ...fields] = target.split("^");
  if (target.startsWith("@")) return userMention(target.slice(1));
  if (target.startsWith("#")) return channelMention(target.slice(1));
  if (kind === "!subteam") return groupMention(fields[0]);
  if (kind === "!date") return date(fields[0], fields[1] ?? "") ?? label;
  if (["!here", "!channel", "!everyone"].includes(target)) return broadcast(target.slice(1));
  return link(unescape(target), label) ?? unescape(`<${body}>`);
}

function userMention(id) {
  return h("span.mention", { class: id === store.screen.me && "me" }, `@${person(id)?.name ?? id}`);
}

function channelMention(id) {
  const place = channel(id);
  if (!place) return h("span.mention", null, "#private-channel");
  return h(
    "button.mention",
    { type: "button", onclick: () => go({ channel: id }) },
    `#${place.name}`,
  );
}

const groupMention = (id) => h("span.mention", null, `@${store.screen.groups[id] ?? id}`);
const broadcast = (range) => h("span.mention.me", null, `@${range}`);

export const isSafe = (address) => /^(https?:\/\/|mailto:)/i.test(address) && URL.canParse(address);

function link(address, label) {
  if (!isSafe(address)) return null;
  const props = { href: address, target: "_blank", rel: "noopener noreferrer" };
  if (isPermalink(new URL(address))) {
    props.onclick = (event) => {
      event.preventDefault();
      follow(address);
    };
  }
  return h("a", props, label || address);
}

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "short" });
export const clockTime = (seconds) => CLOCK.format(seconds * 1000);

function date(seconds, format) {
  const moment = new Date(seconds * 1000);
  if (Number.isNaN(moment.getTime())) return null;
  const day = (dateStyle) => moment.toLocaleDateString([], { dateStyle });
  const today = moment.toDateString() === new Date().toDateString();
  const pieces = {
    date: day("long"),
    date_short: day("medium"),
    date_long: day("full"),
    date_num: moment.toLocaleDateString("sv"),
    time: clockTime(seconds),
    time_secs: moment.toLocaleTimeString(),
    ago: ago(Date.now() / 1000 - seconds),
  };
  return format.replace(/\{(\w+?)(_pretty)?\}/g, (whole, name, pretty) =>
    pretty && today ? "today" : Object.hasOwn(pieces, name) ? pieces[name] : whole,
  );
}

function ago(seconds) {
  const units = Object.entries({ day: 86400, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  return unit
    ? new Intl.RelativeTimeFormat().format(-Math.trunc(seconds / size), unit)
    : "just now";
}

const RICH_INLINE = {
  text: (e) => e.text,
  link: (e) => link(e.url, e.text) ?? e.text ?? e.url,
  emoji: (e) => emoji(e.name),
  user: (e) => userMention(e.user_id),
  usergroup: (e) => groupMention(e.usergroup_id),
  channel: (e) => channelMention(e.channel_id),
  broadcast: (e) => broadcast(e.range),
  date: (e) => date(e.timestamp, e.format) ?? e.fallback,
};

function richInline(part) {
  return part.elements.map((element) =>
    Object.entries(RICH_STYLES).reduce(
      (inner, [style, tag]) => (element.style?.[style] ? h(tag, null, inner) : inner),
      RICH_INLINE[element.type](element),
    ),
  );
}

const RICH_PARTS = {
  rich_text_section: (part) => h("div", { dir: "auto" }, richInline(part)),
  rich_text_quote: (part) => h("blockquote", null, richInline(part)),
  rich_text_preformatted: (part) => h("pre", null, richInline(part)),
  rich_text_list: (part) =>
    h(
      part.style === "ordered" ? "ol" : "ul",
      {
        start: (part.offset ?? 0) + 1,
        mounted: (list) => list.style.setProperty("--indent", part.indent ?? 0),
      },
      part.elements.map((item) => h("li", null, richInline(item))),
    ),
};

export const richText = (block) => block.elements.map((part) => RICH_PARTS[part.type](part));
