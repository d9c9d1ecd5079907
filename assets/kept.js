// Applies a parcel from the server to this tab's storage: a text for each key, or null to forget it.
(parcel) => {
  for (const [key, text] of Object.entries(parcel?.keep ?? {})) {
    try {
      sessionStorage.removeItem(key);
      if (text !== null) sessionStorage.setItem(key, text);
    } catch {
      const warning = document.getElementById(parcel.warning);
      if (warning) warning.hidden = false;
    }
  }
}
