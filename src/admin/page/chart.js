"use strict";

const FIRST_YEAR = 1400;
const MARGIN = { left: 52, right: 20, top: 10, bottom: 24 };

function shape(parent, tag, attributes, text) {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  parent.append(element);
  return element;
}

// The least of 1, 2, 5, 10, 20... that cuts a span into at most `count` steps.
function roundStep(span, count) {
  const rough = Math.max(span / count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
}

// A player's money at the start of each day, and now. The game's day runs from 6:00 to 23:00.
function moneyPoints(status, player) {
  const points = status.money_by_day.map(({ day, money }) => [day, money[player.seat]]);
  const time = status.time;
  if (time) points.push([time.day + Math.max(time.hour - 6 + time.minute / 60, 0) / 17, player.money]);
  return points.filter(([, money]) => money !== null);
}

// Returns whether there was anything to draw.
function drawChart(svg, status) {
  svg.replaceChildren();
  const lines = status.players
    .map((player) => ({ player, points: moneyPoints(status, player) }))
    .filter(({ points }) => points.length > 0);
  if (lines.length === 0) return false;

  const grid = shape(svg, "g", {});
  const { width, height } = svg.getBoundingClientRect();
  const days = lines.flatMap(({ points }) => points.map(([day]) => day));
  const sums = lines.flatMap(({ points }) => points.map(([, money]) => money));
  const first = Math.floor(Math.min(...days));
  const last = Math.max(Math.ceil(Math.max(...days)), first + 1);
  const [least, most] = [Math.min(0, ...sums), Math.max(1, ...sums)];
  const step = roundStep(most - least, 5);
  const [low, high] = [Math.floor(least / step) * step, Math.ceil(most / step) * step];
  const x = (day) => MARGIN.left + ((day - first) / (last - first)) * (width - MARGIN.left - MARGIN.right);
  const y = (money) => MARGIN.top + ((high - money) / (high - low)) * (height - MARGIN.top - MARGIN.bottom);

  for (let money = low; money <= high; money += step) {
    const label = money.toLocaleString("en", { notation: "compact" });
    shape(grid, "line", { x1: x(first), x2: x(last), y1: y(money), y2: y(money) });
    shape(grid, "text", { x: x(first) - 8, y: y(money) + 4, "text-anchor": "end" }, label);
  }
  for (let day = first; day <= last; day += roundStep(last - first, Math.max(width / 80, 1))) {
    shape(grid, "text", { x: x(day), y: height - 4, "text-anchor": "middle" }, FIRST_YEAR + day);
  }
  for (const { player, points } of lines) {
    const group = shape(svg, "g", { class: `seat-${player.seat}` });
    const [lastDay, lastMoney] = points.at(-1);
    shape(group, "title", {}, player.name);
    shape(group, "polyline", { points: points.map(([day, money]) => `${x(day)},${y(money)}`).join(" ") });
    shape(group, "circle", { cx: x(lastDay), cy: y(lastMoney), r: 3.5 });
  }
  return true;
}
