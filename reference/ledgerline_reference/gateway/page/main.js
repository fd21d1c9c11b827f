// Shows the view that the address names. The chosen account lives in the address, so reloading,
// bookmarks and the back button all work.

import { showAccount } from "./account-view.js";
import { listAccounts } from "./account-list.js";
import { offerNewAccount } from "./new-account.js";

const ACCOUNT_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

let visit = new AbortController();

function route() {
  visit.abort();
  visit = new AbortController();
  const id = location.hash.slice(1).toLowerCase();
  if (ACCOUNT_ID.test(id)) {
    showAccount(mount("account"), id, visit.signal);
  } else {
    const view = mount("welcome");
    offerNewAccount(view.querySelector(".new-account"), visit.signal);
    listAccounts(view.querySelector(".account-list"), visit.signal);
  }
}

// Each visit gets elements of its own, so a late answer can reach only a view that is gone.
function mount(name) {
  const view = document.getElementById(name).content.firstElementChild.cloneNode(true);
  document.querySelector("main").replaceChildren(view);
  view.querySelector("h1").focus();
  return view;
}

addEventListener("hashchange", route);
route();
