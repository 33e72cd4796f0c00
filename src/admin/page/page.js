
// Whatever comes from the server goes into textContent, and never into markup.
const REFRESH_MS = 1000;
const PATIENCE_MS = 5000;
const DEFAULT_PORT = 7531;
const PHASES = {
  lobby: "In the lobby",
  uploading: "Fetching the town",
  loading: "Loading the town",
  playing: "Playing",
  ending: "The game is ending",
};

const byId = (id) => document.getElementById(id);
const twoDigits = (number) => String(number).padStart(2, "0");

// Leaves unchanged text alone, so that a selection survives the refresh.
function write(id, text) {
  const element = byId(id);
  element.hidden = !text;
  if (element.textContent !== (text ?? "")) element.textContent = text;
}

function addRow(classes, texts) {
  const row = byId("seats").insertRow();
  row.className = classes;
  texts.forEach((text, column) => {
    const cell = row.insertCell();
    cell.textContent = text;
    cell.classList.toggle("number", column >= 2);
  });
}

function showSeats(status) {
  byId("seats").replaceChildren();
  for (const player of status.players) {
    const grace = player.grace_seconds_left;
    addRow(`seat-${player.seat} ${player.state.replace(" ", "-")} ${player.holding_up ? "late" : ""}`, [
      player.name + (player.bot ? " (bot)" : ""),
      player.state + (grace === null ? "" : `, ${Math.floor(grace / 60)}:${twoDigits(grace % 60)} left`),
      player.ping_ms === null ? "–" : `${player.ping_ms} ms`,
      player.money === null ? "–" : player.money.toLocaleString("en"),
    ]);
  }
  for (let taken = status.players.length; status.phase === "lobby" && taken < status.seats; taken++) {
    addRow("free", ["Free seat", "", "", ""]);
  }
}

function invite({ address, port, fingerprint }) {
  const host = address ?? location.hostname;
  const needsPort = port !== DEFAULT_PORT && !/:\d+$/.test(host);
  return `${host}${needsPort ? `:${port}` : ""}#${fingerprint}`;
}

function show(status) {
  const { time } = status;
  document.title = status.name;
  write("name", status.name);
  write("place", [status.town, PHASES[status.phase], status.save && `save ${status.save}`].filter(Boolean).join(" · "));
  byId("time").hidden = !time;
  if (time) {
    write("clock", `${twoDigits(time.hour)}:${twoDigits(time.minute)}`);
    write("date", `${time.year} · day ${time.day}`);
  }
  write("notice", status.waiting);
  showSeats(status);
  byId("no-chart").hidden = drawChart(byId("chart"), status);
  write("invite", invite(status.join));
  byId("locked").hidden = !status.join.locked;
  byId("closed").hidden = status.phase === "lobby";
  write("version", `gildehall ${status.version}`);
}

async function refresh() {
  try {
    const response = await fetch("status.json", { signal: AbortSignal.timeout(PATIENCE_MS) });
    show(await response.json());
    document.body.classList.remove("stale");
  } catch {
    document.body.classList.add("stale");
    write("notice", "The server does not answer. Trying again.");
  }
  setTimeout(refresh, REFRESH_MS);
}

refresh();
