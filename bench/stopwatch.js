// Runs in the page before its own scripts, so that times are taken where they are seen and not across a socket.
/* global stopwatch: writable, drawnAt: writable, longestTask: writable */
/* exported stopwatch, drawnAt */

Object.assign(window, { has, centreOf, isPainted, watchTasks, run, arm, stopwatch: null, drawnAt: 0, longestTask: 0 });

function has(selector) {
  return document.querySelector(selector) !== null;
}

function centreOf(selector) {
  const box = document.querySelector(selector).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

// Whether a large canvas shows more than its axes: a column of pixels near its middle has several colours.
function isPainted() {
  return [...document.querySelectorAll("main canvas")].some((canvas) => {
    if (canvas.width < 200 || canvas.height < 200) return false;
    const column = canvas.getContext("2d").getImageData(canvas.width * 0.45, 0, 1, canvas.height * 0.8).data;
    return new Set(new Uint32Array(column.buffer)).size > 3;
  });
}

const drawImage = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...parts) {
  if (this.canvas.closest?.("main")) drawnAt = performance.now();
  return drawImage.apply(this, parts);
};

// The browser reports only tasks of over 50 ms.
function watchTasks() {
  new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) longestTask = Math.max(longestTask, task.duration);
  }).observe({ type: "longtask" });
}

// The time from `start` to the first frame in which each test holds. A refusal on the page fails it.
function run(start, tests) {
  const pending = new Map(Object.entries(tests).map(([name, code]) => [name, new Function("start", `return ${code}`)]));
  const times = {};
  return (stopwatch = new Promise((resolve, reject) => {
    const frame = () => {
      for (const [name, test] of pending) {
        if (test(start)) {
          times[name] = performance.now() - start;
          pending.delete(name);
        }
      }
      if (has("[role=alert]")) reject(document.querySelector("[role=alert]").innerText);
      else if ("done" in times) resolve(times);
      else if (performance.now() - start > 600_000) reject("it did not finish in ten minutes");
      else requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }));
}

function arm(type, tests) {
  stopwatch = new Promise((resolve) => {
    addEventListener(type, (event) => resolve(run(event.timeStamp, tests)), { capture: true, once: true });
  });
}
